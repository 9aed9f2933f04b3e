#include "runtime/cli/system/process.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <string_view>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

std::vector<char*> as_argv(const Words& words) {
  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

[[noreturn]] void refuse_to_run(const std::string& program, int error) {
  refuse("cannot run {}: {}", quote(program), std::strerror(error));
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  std::error_code error;
  if (name.find('/') != std::string::npos) return fs::exists(name, error) ? std::optional(name) : std::nullopt;
  const char* const folders = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(folders != nullptr ? folders : "/bin:/usr/bin"), ':')) {
    const fs::path path = (folder.empty() ? "." : fs::path(folder.begin(), folder.end())) / name;
    if (fs::is_regular_file(path, error) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

bool run_tool(const Words& command) {
  // Ctrl-C reaches the tool too. Outliving it lets the caller clear up.
  const InterruptCatcher interrupt;
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      ::posix_spawnp(&child, command.front().c_str(), &actions, nullptr, as_argv(command).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) refuse_to_run(command.front(), error);

  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (interrupt.caught()) throw Error("interrupted");
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

void become(const fs::path& program, const Words& arguments) {
  console::flush();
  restore_signals();
  // Unlike execv, this hands a script without a `#!` line to the shell.
  ::execvp(program.c_str(), as_argv(arguments).data());
  if (errno == ENOENT) refuse("cannot run {}: the interpreter that it names is missing", quote(program.string()));
  refuse_to_run(program.string(), errno);
}

void become(int program, const Words& arguments) {
  console::flush();
  restore_signals();
  ::fexecve(program, as_argv(arguments).data(), environ);
  refuse_to_run(arguments.front(), errno);
}

ScratchFolder::ScratchFolder() {
  const char* const given = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(given != nullptr && *given != '\0' ? given : "/tmp");
  std::string name = parent / "warpemu-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    refuse("cannot make a folder in {}: {}; set TMPDIR to another", quote(parent.string()), std::strerror(errno));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpemu::cli
