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
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/system/signals.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_to_run(const std::string& program, int error) {
  refuse("cannot run {}: {}", quote(program), std::strerror(error));
}

Words environment_with(std::string_view name, const std::string& value) {
  const std::string start = std::string(name) + '=';
  Words variables = {start + value};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with(start)) variables.emplace_back(*variable);
  }
  return variables;
}

}  // namespace

std::vector<char*> as_argv(const Words& words) {
  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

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
  const ScratchFolder temporaries;
  const Words environment = environment_with("TMPDIR", temporaries.path());
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, command.front().c_str(), &actions, nullptr, as_argv(command).data(),
                                   as_argv(environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) refuse_to_run(command.front(), error);

  const int status = wait_for_child(child);
  internal::SignalHold::check();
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

}  // namespace warpemu::cli
