// `warpemu diff`: runs a job on two sides and compares all that they leave.
#include <algorithm>

#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/diff/comparison.hpp"
#include "runtime/cli/diff/locate.hpp"
#include "runtime/cli/job/from_options.hpp"
#include "runtime/cli/job/results.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

/// What a launch file prints, saves and expects is for `run`. What the options ask for, our side does.
Job read_own_job(const Invocation& invocation) {
  Job job = read_job_without_tolerances(invocation);
  std::erase_if(job.prints, [](const Selection& print) { return print.origin.is_in_file(); });
  const auto is_from_file = [](const auto& entry) { return entry.selection.origin.is_in_file(); };
  std::erase_if(job.expectations, is_from_file);
  if (!invocation.has("save-dir")) std::erase_if(job.saves, is_from_file);
  return job;
}

Tolerances apply_tolerances(const Invocation& invocation, Job& job) {
  Tolerances tolerances;
  NamedTolerances named;
  for (const auto* declarations : {&job.buffers, &job.variables}) {
    for (const Declaration& one : *declarations) {
      named.emplace_back(one.name, &(tolerances[one.name] = {.is_bitwise = true}));
    }
  }
  for (Expectation& one : job.expectations) named.emplace_back(one.selection.name, &one.tolerance);
  read_tolerances(invocation, named, "buffer");
  return tolerances;
}

Status finish_tools(Execution& execution) {
  internal::Tools& tools = execution.device().tools();
  tools.finish(console::print);
  return tools.sanitizer() != nullptr && tools.sanitizer()->has_findings() ? Status::failure : Status::success;
}

Status compare(const Invocation& invocation) {
  Job job = read_own_job(invocation);
  const Tolerances tolerances = apply_tolerances(invocation, job);
  const Sides sides = Opponent(invocation).sides_of(std::move(job));
  const bool locates = invocation.has("locate");
  if (locates && !sides.theirs.recording.empty())
    refuse("--locate must run both sides again, which a recording cannot");

  Trials trials(sides);
  console::report(trials.ours->module().warnings());
  const Results results(sides.ours.job, trials.ours->workspace(), invocation.has("quiet"));
  trials.run();
  Status status = finish_tools(*trials.ours);
  if (trials.our_ending.fault.empty()) status = std::max(status, results.present());

  const Comparison comparison(sides, trials, tolerances);
  for (const std::string& difference : comparison.differences()) console::report_error(difference);
  // A fault that the launch file does not expect is a failure, however well the sides agree on it.
  const bool succeeds = comparison.agrees() && (!comparison.has_fault() || sides.ours.job.fault);
  if (succeeds) results.note(comparison.summary());
  if (!succeeds && comparison.agrees()) console::report_error(comparison.summary());
  if (locates) {
    console::report(comparison.has_fault() ? "note: --locate needs both sides to end without a fault"
                                           : locate(sides, trials, comparison.agrees()));
  } else if (!succeeds && !comparison.has_fault() && sides.theirs.recording.empty()) {
    results.note("--locate finds the first instruction that differs");
  }
  return succeeds ? status : std::max(status, Status::failure);
}

}  // namespace

Command diff_command() {
  std::vector<Option> options = {against_option(),
                                 {"locate", "", "Find the first instruction at which the sides differ."}};
  std::ranges::copy(job_options(), std::back_inserter(options));
  options.push_back({"quiet,q", "", "Say nothing when the sides agree."});
  return {
      .name = "diff",
      .summary = "Run a kernel on two sides, such as a GPU, and compare",
      .usage = R"(Usage: warpemu diff FILE.ptx...|FOLDER|FILE.toml [--against SIDE] [OPTIONS]

Runs what 'warpemu run' would on the emulator and on another side, and compares every buffer, bit
for bit unless a tolerance is given. It also compares what kernels print, and how they end.
)",
      .examples = R"(Sides:
  gpu                the first NVIDIA GPU of this machine
  jit, interpreter   that engine, against the other one
  a100, k40, ...     another device
  seed=N             a seeded order of threads
  OPTION=VALUE       an option such as fmad=false or cpu=baseline
  FILE.ptx, FILE.cu  other code, on the same inputs
  any other FILE     what 'warpemu record' made of the same job

Examples:
  warpemu diff samples/saxpy
  warpemu diff samples/reduction --against jit
  warpemu diff launch.toml old.ptx --against new.ptx --ulps y=2 --locate
)",
      .options = std::move(options),
      .takes_setting = [](std::string_view) { return true; },
      .run = compare,
  };
}

}  // namespace warpemu::cli
