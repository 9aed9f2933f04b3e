// `warpemu debug`: steps through a job, both ways.
#include "runtime/cli/command.hpp"
#include "runtime/cli/job/from_options.hpp"
#include "runtime/debugger/terminal/shell.hpp"

namespace warpemu::cli {

Command debug_command() {
  std::vector<Option> options = job_options();
  options.push_back({"quiet,q", "", "Do not say what matched and what was saved."});
  return {
      .name = "debug",
      .summary = "Step through a kernel, forwards and backwards",
      .usage = R"(Usage: warpemu debug FILE.ptx...|FILE.cu|FOLDER|FILE.toml [OPTIONS]

Takes what 'warpemu run' takes, stops before the first instruction, and reads commands like gdb's
from standard input: break, step, next, continue, reverse-step, print, info warps, backtrace.
Its command 'help' lists them all.
)",
      .examples = R"(Examples:
  warpemu debug samples/divergence
  printf 'break JOIN\ncontinue\nprint mask\nwho mask\n' | warpemu debug samples/divergence
)",
      .options = std::move(options),
      .takes_setting = [](std::string_view) { return true; },
      .run =
          [](const Invocation& invocation) { return debugger::debug(read_job(invocation), invocation.has("quiet")); },
  };
}

}  // namespace warpemu::cli
