// `warpemu record`: keeps what each launch of a program or a job does on a GPU.
#include <filesystem>

#include "runtime/cli/command.hpp"
#include "runtime/cli/exec/environment.hpp"
#include "runtime/cli/job/from_options.hpp"
#include "runtime/cli/recordings/recording_run.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

/// Whether it is for `run` and not for `exec`. A folder may have the name of a program in `PATH`.
bool names_job(const std::string& operand) {
  const fs::path path = operand;
  std::error_code error;
  if (fs::is_directory(path, error)) return path.has_parent_path() || fs::exists(path / "launch.toml", error);
  return names_launch_file(path) || lower_case(path.extension().string()) == ".ptx";
}

Status record(const Invocation& invocation) {
  if (invocation.operands().empty()) refuse("name a program or a launch file; see 'warpemu record --help'");
  if (!invocation.has("output")) refuse("name the file to write with -o FILE");
  const std::string& subject = invocation.operands().front();
  const std::string flags = nvcc_flags(invocation);
  if (names_job(subject)) return record_job(invocation);
  for (const Option& option : job_options()) {
    if (option.name != "kernel" && invocation.has(option.name)) {
      refuse("--{} is for a PTX file or a launch file, which {} is not", option.name, quote(subject));
    }
  }
  return record_program(invocation, flags);
}

}  // namespace

Command record_command() {
  std::vector<Option> options = {
      {"output,o", "FILE", "The recording to write."},
      {"emulator", "", "Record the emulator in place of a GPU, as a baseline for later."},
      {"twice", "", "Run each launch twice, and mark the memory that comes out differently."},
      {"kernel", "NAME", "Record only this kernel. For a PTX file, it is the entry to launch.", true},
      {"patience", "SECONDS",
       "How long a launch that may be waiting for others gets to end alone (default 2; 10 with --emulator)."},
      {"preload", "", "Preload the libraries, for child programs whose RPATH leads to NVIDIA's."},
      nvcc_option(),
      {"quiet,q", "", "Do not say what was recorded."},
  };
  for (const Option& option : job_options()) {
    if (option.name != "kernel") options.push_back(option);
  }
  return {
      .name = "record",
      .summary = "Record launches on a GPU, to replay them anywhere",
      .usage = R"(Usage: warpemu record -o FILE [OPTIONS] [--] PROGRAM|FILE.cu [ARGS...]
       warpemu record -o FILE FOLDER|FILE.toml|FILE.ptx... [OPTIONS]

Runs a program as 'warpemu exec' does, or a job as 'warpemu run' does, but on a real GPU. Writes each
launch's PTX, arguments and memory, before and after, for 'warpemu replay'. The exit status is the
program's.
)",
      .examples = R"(Examples:
  warpemu record -o solver.wrec -- ./solver 1000
  warpemu record -o sort.wrec --twice --kernel radix_pass -- python3 train.py
  warpemu record -o saxpy.wrec samples/saxpy
  warpemu record -o baseline.wrec --emulator -- ./solver 1000
)",
      .options = std::move(options),
      .wraps_a_command = true,
      .owns_operand = names_job,
      .takes_setting = bears_on_launches,
      .run = record,
  };
}

}  // namespace warpemu::cli
