#include "runtime/playground/server/workers.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/system/process.hpp"
#include "runtime/playground/json.hpp"
#include "runtime/playground/limits.hpp"
#include "runtime/playground/server/socket.hpp"
#include "runtime/playground/worker/worker.hpp"

namespace warpemu::playground {
namespace {

using namespace std::chrono_literals;

/// How long a session may take to stop by itself, which keeps its history.
constexpr auto grace = 5s;
constexpr auto tick = 10ms;

/// `kind` tells the page what to do about it.
std::string failure(std::string_view kind, const std::string& message) {
  return Json::object({{"error", message}, {"kind", kind}}).text();
}

/// In a process group of its own, which takes in any compiler, and with just enough of the environment to find one.
pid_t spawn_worker(const Socket& channel, const std::optional<cli::ScratchFolder>& folder) {
  const cli::Words command = {"warpemu", "playground", std::string(worker_operand)};
  cli::Words environment;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDACXX"}) {
    if (const char* value = std::getenv(name)) environment.push_back(fmt::format("{}={}", name, value));
  }
  if (folder) environment.push_back("TMPDIR=" + folder->path().string());

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, channel.descriptor(), STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = ::posix_spawn(&child, "/proc/self/exe", &actions, &attributes, cli::as_argv(command).data(),
                                  cli::as_argv(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) cli::refuse("cannot start a worker: {}", std::strerror(error));
  return child;
}

}  // namespace

class Workers::Process {
 public:
  explicit Process(bool needs_folder) {
    if (needs_folder) folder_.emplace();
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      cli::refuse("cannot start a worker: {}", std::strerror(errno));
    }
    channel_ = Socket(ends[0]);
    id_ = spawn_worker(Socket(ends[1]), folder_);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    end();
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  /// `can_pause` says that the worker heeds `stop_signal`.
  std::string call(const std::string& line, std::chrono::duration<double> allowed, bool can_pause) {
    const std::scoped_lock lock(calling_);
    const Clock::time_point start = Clock::now();
    last_used_ = start;
    is_stopping_ = false;
    if (has_ended_ || !channel_.send(line, start + limits::transfer_time)) return give_up("gone", "the run has ended");

    std::optional<Clock::time_point> asked_to_stop;
    std::string reply;
    while (!reply.ends_with('\n')) {
      if (channel_.wait_until(Clock::now() + tick)) {
        if (channel_.receive(reply)) continue;
        return has_ended_ ? failure("stopped", "stopped") : give_up("crash", "the run ended unexpectedly");
      }
      if (resident_bytes() > limits::worker_bytes) {
        return give_up("limit", fmt::format("the run needs more than the playground's {} MiB of memory",
                                            limits::worker_bytes / limits::mib));
      }
      if (!is_stopping_ && Clock::now() - start < allowed) continue;
      if (!asked_to_stop) asked_to_stop = Clock::now();
      if (!can_pause || Clock::now() - *asked_to_stop > grace) {
        return is_stopping_ ? give_up("stopped", "stopped")
                            : give_up("limit", fmt::format("stopped at the limit of {} seconds", allowed.count()));
      }
      // Again and again, since a worker forgets any that came before it read the request.
      ::kill(id_, stop_signal);
    }
    return reply;
  }

  void stop() { is_stopping_ = true; }
  /// Until the process is waited for, its number cannot pass to another.
  void end() {
    has_ended_ = true;
    ::kill(-id_, SIGKILL);
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] Clock::time_point last_used() const { return last_used_; }

 private:
  std::string give_up(std::string_view kind, const std::string& message) {
    end();
    return failure(kind, message);
  }

  /// The emulator reserves far more than it touches, so no limit of the kernel's fits.
  [[nodiscard]] std::size_t resident_bytes() const {
    std::size_t reserved_pages = 0;
    std::size_t resident_pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", id_)) >> reserved_pages >> resident_pages;
    return resident_pages * static_cast<std::size_t>(::getpagesize());
  }

  std::optional<cli::ScratchFolder> folder_;
  Socket channel_{-1};
  pid_t id_ = 0;
  std::mutex calling_;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> has_ended_ = false;
  std::atomic<Clock::time_point> last_used_ = Clock::now();
};

Workers::Workers(std::chrono::duration<double> run_time) : run_time_(run_time) {}

Workers::~Workers() = default;

std::shared_ptr<Workers::Process> Workers::find_or_start(const std::string& name, const std::string& verb) {
  const std::scoped_lock lock(mutex_);
  const auto found = processes_.find(name);
  if (verb == "move" || is_closed_) return found != processes_.end() ? found->second : nullptr;
  if (found != processes_.end()) found->second->end();
  std::erase_if(processes_, [](const auto& entry) { return entry.second->has_ended(); });
  if (processes_.size() >= limits::workers) {
    const auto oldest = std::ranges::min_element(processes_, {}, [](const auto& at) { return at.second->last_used(); });
    oldest->second->end();
    processes_.erase(oldest);
  }
  return processes_.emplace(name, std::make_shared<Process>(verb == "compile")).first->second;
}

std::string Workers::call(const std::string& name, const std::string& verb, std::string_view request) {
  const std::shared_ptr<Process> process = find_or_start(name, verb);
  if (process == nullptr) return failure("gone", "the run has ended");
  std::string line = fmt::format("{} {}\n", verb, request);
  std::replace(line.begin(), line.end() - 1, '\n', ' ');
  const bool is_session = verb == "open" || verb == "move";
  std::string reply = process->call(line, verb == "compile" ? limits::compile_time : run_time_, verb == "move");
  if (!is_session) process->end();
  close_idle();
  return reply;
}

void Workers::stop(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (processes_.contains(name)) processes_.at(name)->stop();
}

void Workers::close(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = processes_.extract(name)) entry.mapped()->end();
}

void Workers::close_idle() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(processes_, [&](const auto& entry) {
    return entry.second->has_ended() || Clock::now() - entry.second->last_used() > limits::idle_time + run_time_;
  });
}

void Workers::close_all() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  for (const auto& [name, process] : processes_) process->end();
  processes_.clear();
}

}  // namespace warpemu::playground
