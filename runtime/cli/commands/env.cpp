// `warpemu env`: prints the environment that `warpemu exec` sets.
#include <string>

#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/exec/environment.hpp"
#include "runtime/cli/outputs.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

std::string shell_line(const Variable& variable) {
  std::string quoted;
  for (const char c : variable.value) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return fmt::format("export {}='{}'\n", variable.name, quoted);
}

std::string plain_line(const Variable& variable) {
  if (variable.value.find_first_of("\r\n") != std::string::npos) {
    refuse("--plain cannot print {}, whose value has a line break", variable.name);
  }
  return fmt::format("{}={}\n", variable.name, variable.value);
}

Status env(const Invocation& invocation) {
  if (!invocation.operands().empty()) {
    refuse("env runs nothing; did you mean 'warpemu exec {}'?", abridge(invocation.operands().front()));
  }
  (void)claims_of_program(invocation);
  std::string text;
  for (const Variable& variable : environment_for(invocation, invocation.has("preload"))) {
    text += invocation.has("plain") ? plain_line(variable) : shell_line(variable);
  }
  console::print(text);
  return Status::success;
}

}  // namespace

Command env_command() {
  std::vector<Option> options = environment_options();
  options.push_back({"plain", "", "Print NAME=VALUE without quotes, as files of variables have it."});
  return {
      .name = "env",
      .summary = "Print the environment of 'exec', for a shell or a CI job",
      .usage = R"(Usage: warpemu env [OPTIONS]

Prints the variables that 'warpemu exec' would set, as commands for a POSIX shell.
)",
      .examples = R"x(Examples:
  warpemu env --plain >> "$GITHUB_ENV"
  eval "$(warpemu env --threads 2)"
)x",
      .options = std::move(options),
      .takes_setting = [](std::string_view) { return true; },
      .run = env,
  };
}

}  // namespace warpemu::cli
