// `warpemu exec`: runs a CUDA program on the emulator.
#include <cstdlib>
#include <filesystem>
#include <string>

#include <fcntl.h>
#include <unistd.h>

#include "runtime/api/profile/reports.hpp"
#include "runtime/api/ranks.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/exec/environment.hpp"
#include "runtime/cli/exec/inspection.hpp"
#include "runtime/cli/exec/supervision.hpp"
#include "runtime/cli/outputs.hpp"
#include "runtime/cli/schedules.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/system/process.hpp"
#include "runtime/cli/toolchain/compilers.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

void prepare(const Invocation& invocation, const fs::path& program, const isa::DeviceProfile& device) {
  inspect_program(program, invocation.operands().front(), device);
  for (const Variable& variable : environment_for(invocation, invocation.has("preload") || needs_preload(program))) {
    ::setenv(variable.name.c_str(), variable.value.c_str(), 1);
  }
}

/// Only for the option, not for an inherited variable: a parent's reports must stay.
void empty_reports(const Invocation& invocation) {
  if (const auto reports = invocation.value("reports"); reports && !reports->empty()) {
    write_file(internal::file_of_this_rank(*reports), "");
  }
}

/// The program is open, and its folder gone, by the time that it starts.
int build(const Invocation& invocation, const fs::path& source, const isa::DeviceProfile& device,
          const std::string& flags) {
  const ScratchFolder folder;
  const fs::path program = folder.path() / "program";
  build_program(source, program, device, flags);
  prepare(invocation, program, device);
  const int descriptor = ::open(program.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse("nvcc made no program of {} with these flags", quote(source.string()));
  return descriptor;
}

/// Returns in each process that is to become the program.
void fork_watchers(const Invocation& invocation, Options options) {
  const Trial trial = fork_trials(invocation);
  trial.adapt(options);
  trial.adapt_environment();
  supervise(options);
}

Status exec(const Invocation& invocation) {
  Words words(invocation.operands().begin(), invocation.operands().end());
  if (words.empty()) refuse("name a program or a .cu file; see 'warpemu exec --help'");
  const Options options = invocation.apply_settings(Options::from_environment());
  const isa::DeviceProfile& device = internal::device_of(options);
  (void)claims_of_program(invocation);
  internal::ProfileReports::check_files(options);
  if (!options.trace.empty()) OutputFile::check(internal::file_of_this_rank(options.trace));
  const std::string flags = nvcc_flags(invocation);
  if (is_cuda_source(words.front())) {
    const fs::path source = words.front();
    words.front() = fs::path(source).replace_extension();
    const int program = build(invocation, source, device, flags);
    empty_reports(invocation);
    fork_watchers(invocation, options);
    become(program, words);
  }
  const fs::path program = locate_program(words.front());
  prepare(invocation, program, device);
  empty_reports(invocation);
  fork_watchers(invocation, options);
  become(program, words);
}

}  // namespace

Command exec_command() {
  std::vector<Option> options = environment_options();
  options.push_back(schedules_option());
  options.push_back(nvcc_option());
  return {
      .name = "exec",
      .summary = "Run a CUDA program on the emulator",
      .usage = R"(Usage: warpemu exec [OPTIONS] PROGRAM [ARGS...]
       warpemu exec [OPTIONS] FILE.cu [ARGS...]

Runs a program, and all that it starts, with warpemu in place of NVIDIA's libraries. The exit status
is the program's. Link the program with 'nvcc -cudart shared'; a .cu file is built that way first.
)",
      .examples = R"(Examples:
  warpemu exec ./vector_add 1000
  warpemu exec --nvcc '-rdc=true -DDEPTH=4' quicksort.cu
  warpemu exec --device a100 --timeout 10 ctest
  mpirun -n 4 warpemu exec --reports reports.txt ./program
)",
      .options = std::move(options),
      .wraps_a_command = true,
      .takes_setting = [](std::string_view) { return true; },
      .run = exec,
  };
}

}  // namespace warpemu::cli
