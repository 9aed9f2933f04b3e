#include "emulator/jit/compiler.hpp"

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/jit/cache.hpp"
#include "emulator/jit/protocol.hpp"
#include "emulator/scheduler/threads.hpp"

namespace warpemu::emulator::jit {
namespace {

namespace fs = std::filesystem;

constexpr int lowest_priority = 19;

std::optional<fs::path> find_compiler() {
  Dl_info info{};
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(&find_compiler), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
    return std::nullopt;
  // The loader knows a library's folder even when it was named by a relative path and the program has moved since.
  std::array<char, PATH_MAX> origin{};
  std::error_code error;
  const bool is_library = *object->l_name != '\0' && dlinfo(object, RTLD_DI_ORIGIN, origin.data()) == 0;
  const fs::path folder =
      is_library ? fs::path(origin.data()) : fs::read_symlink("/proc/self/exe", error).parent_path();
  for (const char* way : {"warpemu-jit", "warpemu/warpemu-jit", "../lib/warpemu/warpemu-jit"}) {
    if (access((folder / way).c_str(), X_OK) == 0) return folder / way;
  }
  return std::nullopt;
}

/// A running compiler. It ends when its socket closes.
class Connection {
 public:
  /// `variable` is all of its environment, and may be empty.
  explicit Connection(std::string variable) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot reach the compiler");
    }
    const int failure = spawn(ends[1], variable);
    close(ends[1]);
    socket_ = ends[0];
    if (failure == 0) return;
    close(socket_);
    throw std::system_error(failure, std::generic_category(), "cannot start " + compiler_path()->string());
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close(socket_); }

  /// Empty when the compiler has gone.
  [[nodiscard]] std::optional<std::string> compile(const std::string& text) const {
    std::optional<std::string> image = send_message(socket_, text) ? receive_message(socket_) : std::nullopt;
    const std::optional<std::string> error = image ? receive_message(socket_) : std::nullopt;
    if (error && !error->empty()) throw std::runtime_error(*error);
    return error ? std::move(image) : std::nullopt;
  }

 private:
  /// It gets none of the program's files and variables: it must not keep a pipe open, or load what is preloaded here.
  static int spawn(int socket, std::string& variable) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    std::string path = compiler_path().value();
    const std::array<char*, 2> arguments{path.data(), nullptr};
    const std::array<char*, 2> variables{variable.empty() ? nullptr : variable.data(), nullptr};
    pid_t child = 0;
    const int failure = posix_spawn(&child, path.c_str(), &actions, nullptr, arguments.data(), variables.data());
    posix_spawn_file_actions_destroy(&actions);
    // It forks and ends at once, so that the program has no child that it does not know of.
    while (failure == 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return failure;
  }

  int socket_ = -1;
};

/// One for each urgency, never destroyed. A forked child lacks their threads, and so gets new ones.
constinit std::array<ThreadPool, 2>* background_pools = nullptr;

void renew_background_pools() { background_pools = new std::array<ThreadPool, 2>; }

}  // namespace

const std::optional<fs::path>& compiler_path() {
  static const auto& path = *new std::optional(find_compiler());
  return path;
}

std::string compile(const std::string& text) {
  thread_local std::unique_ptr<Connection> connection;
  // One that has served before may have been killed since, as by Ctrl-C.
  std::optional<std::string> image = connection ? connection->compile(text) : std::nullopt;
  if (!image) {
    connection = std::make_unique<Connection>("");
    image = connection->compile(text);
  }
  // The program's search path comes second: it may lead to LLVM, but also to another build of it.
  if (const char* folders = std::getenv("LD_LIBRARY_PATH"); !image && folders != nullptr) {
    connection = std::make_unique<Connection>(std::string("LD_LIBRARY_PATH=") + folders);
    image = connection->compile(text);
  }
  if (!image) throw std::runtime_error(compiler_path()->string() + " ended without an answer; is its LLVM installed?");
  if (!image->empty()) store_in_cache(text, *image);
  return std::move(*image);
}

void in_background(Urgency urgency, std::function<void()> work) {
  static std::once_flag once;
  std::call_once(once, [] {
    renew_background_pools();
    pthread_atfork(nullptr, nullptr, renew_background_pools);
  });
  (*background_pools)[static_cast<std::size_t>(urgency)].enqueue([urgency, work = std::move(work)] {
    if (urgency == Urgency::idle) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), lowest_priority);
    work();
  });
}

}  // namespace warpemu::emulator::jit
