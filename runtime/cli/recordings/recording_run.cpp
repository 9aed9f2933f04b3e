#include "runtime/cli/recordings/recording_run.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <utility>

#include "runtime/api/cpp_names.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/exec/environment.hpp"
#include "runtime/cli/exec/inspection.hpp"
#include "runtime/cli/exec/supervision.hpp"
#include "runtime/cli/job/expectations.hpp"
#include "runtime/cli/job/from_options.hpp"
#include "runtime/cli/job/on_gpu.hpp"
#include "runtime/cli/job/results.hpp"
#include "runtime/cli/outputs.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/toolchain/compilers.hpp"
#include "runtime/diff/recording/assembly.hpp"
#include "runtime/diff/recording/order.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

std::chrono::milliseconds in_milliseconds(double seconds) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

std::chrono::milliseconds patience_of(const Invocation& invocation) {
  const std::string text = invocation.value("patience").value_or(invocation.has("emulator") ? "10" : "2");
  return Origin("--patience").blame([&] {
    const auto seconds = std::bit_cast<double>(parse_element(Type::f64, text));
    if (!(seconds > 0 && seconds <= 1e9)) refuse("expected a number of seconds, such as 2.5, not {}", quote(text));
    return in_milliseconds(seconds);
  });
}

fs::path output_of(const Invocation& invocation, OutputClaims claims) {
  const fs::path file = *invocation.value("output");
  claims.claim("-o", file, OutputClaims::Content::recording);
  OutputFile::check(file);
  return file;
}

fs::path recorder_library() { return library_folder() / "recorder" / "libcuda.so.1"; }

class RecordingRun {
 public:
  RecordingRun(const Invocation& invocation, OutputClaims claims)
      : invocation_(invocation),
        file_(output_of(invocation, std::move(claims))),
        order_{.folder = scratch_->path() / "drafts",
               .kernels = {invocation.all("kernel").begin(), invocation.all("kernel").end()},
               .twice = invocation.has("twice"),
               .patience = patience_of(invocation)} {}

  [[nodiscard]] fs::path scratch() const { return order_.folder.parent_path(); }

  /// Nothing in the child, which has the driver to itself: a driver's threads would take the parent's signals.
  [[nodiscard]] std::optional<int> fork() {
    const std::optional<int> status = fork_and_wait();
    if (!status) scratch_->leave();
    return status;
  }

  /// Finds the driver, and says whether it is the emulator's.
  bool choose_driver() {
    const diff::Driver driver =
        invocation_.has("emulator") ? diff::Driver(library_folder() / "libcuda.so.1") : diff::Driver::of_gpu();
    order_.driver = driver.path();
    return driver.is_ours();
  }

  void begin(bool preload, double timeout = 0) {
    for (const Variable& variable : environment_for(invocation_, preload, recorder_library())) {
      ::setenv(variable.name.c_str(), variable.value.c_str(), 1);
    }
    order_.timeout = in_milliseconds(timeout);
    order_.put_in_environment();
    fs::create_directory(order_.folder);
  }

  [[nodiscard]] bool has_begun() const { return fs::exists(order_.folder); }

  [[nodiscard]] Status write_recording(const std::optional<diff::RecordedJob>& job) const {
    const diff::Assembled summary = diff::assemble(order_.folder, file_, job);
    if (summary.launches == 0) {
      console::report_error(fmt::format("there was no launch{} to record, so '{}' is not written",
                                        order_.kernels.empty() ? "" : " of the kernels named", file_.string()));
      return Status::failure;
    }
    if (!invocation_.has("quiet")) report(summary);
    return Status::success;
  }

  [[noreturn]] void end(int child_status, Status for_success) {
    scratch_.reset();
    end_as_child_did(child_status, for_success);
  }

 private:
  void report(const diff::Assembled& summary) const {
    console::report(fmt::format("recorded {} on {} to {}", count_launches(summary.launches), summary.provenance.card,
                                file_.string()));
    if (summary.varying != 0) console::report(fmt::format("  {} gave other results the second time", summary.varying));
    for (const auto& [mark, count] : summary.marks) {
      console::report(fmt::format("  {} of {} cannot be replayed: {}", count,
                                  quote(internal::readable_name(mark.first)), mark.second));
    }
  }

  static std::string count_launches(std::uint64_t count) {
    return fmt::format("{} launch{}", count, count == 1 ? "" : "es");
  }

  const Invocation& invocation_;
  fs::path file_;
  std::optional<ScratchFolder> scratch_{std::in_place};
  diff::RecordingOrder order_;
};

[[noreturn]] void become_program(const Invocation& invocation, const std::string& flags, RecordingRun& run) {
  Words words(invocation.operands().begin(), invocation.operands().end());
  const isa::DeviceProfile& device =
      internal::device_named(invocation.apply_settings(Options::from_environment()).device);
  const bool is_source = is_cuda_source(words.front());
  const fs::path program = is_source ? run.scratch() / "program" : locate_program(words.front());
  const bool is_emulated = run.choose_driver();
  if (is_source) {
    build_program(words.front(), program, device, flags);
    words.front() = fs::path(words.front()).replace_extension();
  }
  // A GPU runs programs that the emulator would refuse.
  if (is_emulated) inspect_program(program, words.front(), device);
  run.begin(invocation.has("preload") || needs_preload(program));
  become(program, words);
}

/// The emulator's library is set up by variables, and a launch file has options of its own.
void pass_on_to_emulator(const Options& options) {
  const auto set = [](const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); };
  set("WARPEMU_DEVICE", options.device);
  set("WARPEMU_FMAD", options.fmad ? "true" : "false");
  set("WARPEMU_BOUNDS", options.bounds == Bounds::exact ? "exact" : "granule");
  set("WARPEMU_SCHEDULE_SEED", options.schedule_seed ? std::to_string(*options.schedule_seed) : "");
}

diff::RecordedJob describe(const Job& job, const GpuExecution& execution, const Ending& ending) {
  diff::RecordedJob recorded{.results = {.output = ending.output, .fault = ending.fault}};
  for (const auto& [path, text] : job.texts) recorded.file_names[text] = fs::path(path).filename();
  for (const auto& [name, address] : execution.addresses()) recorded.memory_names[address] = name;
  if (!ending.fault.empty()) return recorded;
  for (const auto& [name, entry] : execution.workspace().entries()) {
    diff::Bytes bytes(entry.array.bytes());
    entry.buffer.read(bytes);
    recorded.results.buffers.push_back({name, execution.addresses().at(name), std::move(bytes)});
  }
  return recorded;
}

Status present(const Job& job, const Results& results, const Ending& ending) {
  console::print(ending.output);
  if (!ending.fault.empty()) {
    if (job.fault) return Status::success;
    return results.judge(fmt::format("the job ended with {}", ending.fault), {});
  }
  const Status status = results.present();
  if (!job.output) return status;
  return std::max(status, results.judge(judge_output(*job.output, ending.output), "the output is as expected"));
}

void check_kernels(const Module& module, std::span<const std::string> names) {
  const std::vector<Kernel> kernels = module.kernels();
  for (const std::string& name : names) {
    const auto fits = [&](const Kernel& kernel) { return diff::is_chosen(kernel.name(), {&name, 1}); };
    // This refuses the name, with a suggestion.
    if (std::ranges::none_of(kernels, fits)) Origin("--kernel").blame([&] { return module.kernel(name); });
  }
}

}  // namespace

bool bears_on_launches(std::string_view setting) {
  constexpr auto names = std::to_array<std::string_view>({"device", "device-count", "threads", "engine", "cpu",
                                                          "max-regs", "timeout", "bounds", "fmad", "schedule-seed",
                                                          "pending-launches", "sync-depth", "heap-bytes"});
  return std::ranges::count(names, setting) != 0;
}

Status record_program(const Invocation& invocation, const std::string& nvcc_flags) {
  RecordingRun run(invocation, claims_of_program(invocation));
  const std::optional<int> status = run.fork();
  if (!status) become_program(invocation, nvcc_flags, run);
  run.end(*status, run.has_begun() ? run.write_recording(std::nullopt) : Status::success);
}

Status record_job(const Invocation& invocation) {
  const bool has_launch_file = std::ranges::any_of(invocation.operands(), names_launch_file);
  if (!has_launch_file && invocation.all("kernel").size() > 1) refuse("--kernel is given more than once");
  const Job job = with_texts(read_job(has_launch_file ? invocation.without("kernel") : invocation));
  RecordingRun run(invocation, claims_of(job));
  if (const std::optional<int> status = run.fork()) run.end(*status, Status::success);

  pass_on_to_emulator(job.options);
  run.choose_driver();
  run.begin(false, job.options.timeout);
  const diff::Driver recorder(recorder_library());
  GpuExecution execution(job, recorder);
  check_kernels(execution.module(), invocation.all("kernel"));
  const Results results(job, execution.workspace(), invocation.has("quiet"));
  const Ending ending = execution.run();
  recorder.function<cuda::Status()>("cuFinishRecording")();
  const Status status = present(job, results, ending);
  return std::max(status, run.write_recording(describe(job, execution, ending)));
}

}  // namespace warpemu::cli
