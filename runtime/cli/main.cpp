// The `warpemu` program: finds the command and hands over to it.
#include <algorithm>
#include <string>
#include <vector>

#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"

namespace warpemu::cli {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "warpemu runs GPU kernels and CUDA programs on the CPU.\n\n"
      "Usage: warpemu COMMAND [OPTIONS]\n"
      "       warpemu --version\n\n"
      "Commands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return text + R"(
Examples:
  warpemu run samples/saxpy
  warpemu run saxpy.ptx --grid 4 --block 256 --buffer x=f32:1000:iota --buffer y=f32:1000 \
              --args 1000,2.5,x,y --print y
  warpemu exec ./program
  warpemu check saxpy.ptx

'warpemu COMMAND --help' tells more. The exit status is 0 for success, 1 for a kernel fault, a
mismatch, a finding of the sanitizer or Ctrl-C, and 2 for bad input.
)";
}

bool asks_for_help(const std::string& word) { return word == "help" || word == "--help" || word == "-h"; }

Status dispatch(std::vector<std::string> words) {
  const std::vector commands = {run_command(),  debug_command(), playground_command(), exec_command(),
                                env_command(),  diff_command(),  record_command(),     replay_command(),
                                fuzz_command(), check_command(), devices_command(),    occupancy_command(),
                                isa_command()};
  if (words.empty()) {
    console::report(overview(commands));
    return Status::bad_input;
  }
  if (words[0] == "--version") {
    console::print("warpemu " WARPEMU_VERSION "\n");
    return Status::success;
  }
  if (asks_for_help(words[0])) {
    if (words.size() == 1 || asks_for_help(words[1])) {
      console::print(overview(commands));
      return Status::success;
    }
    words = {words[1], "--help"};
  }

  const std::string& name = words[0];
  if (const auto command = std::ranges::find(commands, name, &Command::name); command != commands.end()) {
    return invoke(*command, {words.begin() + 1, words.end()});
  }
  if (name.find_first_of("./") != std::string::npos) {
    refuse("{} is not a command; did you mean 'warpemu run {}'?", quote(name), name);
  }
  if (name.starts_with('-')) {
    const std::vector<std::string_view> own = {"--help", "--version"};
    refuse("unknown option {}; {}", quote(name), did_you_mean(name, own).value_or("options go after the command"));
  }
  std::vector<std::string_view> names;
  for (const Command& command : commands) names.push_back(command.name);
  refuse_unknown("command", name, names);
}

Status run_program(std::vector<std::string> words) {
  console::reserve_streams();
  set_up_signals();
  try {
    const Status status = dispatch(std::move(words));
    console::finish();
    return status;
  } catch (...) {
    return report_exception();
  }
}

}  // namespace
}  // namespace warpemu::cli

int main(int argc, char** argv) {
  return static_cast<int>(warpemu::cli::run_program({argv + std::min(argc, 1), argv + argc}));
}
