#include "runtime/cli/job/runner.hpp"

#include <algorithm>
#include <fstream>
#include <memory>
#include <utility>

#include "runtime/api/ranks.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/cli/job/verdicts.hpp"
#include "runtime/cli/job/watch.hpp"
#include "runtime/cli/job/workspace.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/cli/toolchain/compilers.hpp"

namespace warpemu::cli {
namespace {

constexpr unsigned largest_ptx_mib = 1024;

Array expected_values(const Expectation& expectation, const Array& actual, std::uint64_t seed) {
  const Selection& selection = expectation.selection;
  if (!expectation.values.fill) refuse("the values to expect in {} are missing", selection.text);
  const Array values =
      make_array(expectation.values,
                 {.name = selection.name, .seed = seed, .default_type = actual.type, .default_shape = actual.shape});
  if (values.count() != actual.count()) {
    refuse("{} to expect for the {} of {}", counted(values.count(), "value"), counted(actual.count(), "element"),
           selection.text);
  }
  return convert(values, actual.type);
}

/// One line, except that a terminal gets a line for each row of a matrix.
void print(std::string_view label, const Array& array) {
  const bool by_rows = array.shape.size() > 1 && console::output_is_terminal();
  const std::uint64_t row_length = by_rows ? array.count() / std::max<std::uint64_t>(array.shape[0], 1) : array.count();
  const std::string next_row = "\n" + std::string(label.size() + 3, ' ');
  console::print(fmt::format("{} = ", label));
  for_each_chunk(array, [&](std::uint64_t first, Elements elements) {
    if (console::output_failed()) return;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (first + i > 0) console::print((first + i) % row_length == 0 ? std::string_view(next_row) : " ");
      console::print(format_element(array.type, elements[i]));
    }
  });
  console::print("\n");
}

class Runner {
 public:
  Runner(const Job& job, bool quiet)
      : job_(job),
        quiet_(quiet),
        device_(job.options),
        module_(load_module(device_, job)),
        workspace_(job, device_, module_),
        plan_(job, device_, module_, workspace_) {
    prepare_results();
    if (job.fault && tools_->sanitizer() != nullptr) tools_->sanitizer()->expect_fault();
    // Output beyond the expected length is wrong whatever it says, and an endless loop must not fill the memory.
    const std::size_t limit = job.output ? (2 * job.output->text.size()) + chunk_bytes : 0;
    device_.redirect_output([output = output_, limit](std::string_view text) {
      console::print(text);
      if (output->size() < limit) *output += text;
    });
  }

  [[nodiscard]] const Workspace& workspace() const { return workspace_; }

  Status run() {
    const std::optional<KernelFault> fault = launch_all();
    finish_tools();
    if (fault && fault->fault().kind == Fault::Kind::interrupted && nobody_listens()) return status_;
    bool has_results = !fault;
    if (job_.fault) {
      const auto difference = judge_fault(*job_.fault, fault);
      if (fault && (difference || !quiet_)) console::report(fault->what());
      judge(difference, "the fault is as expected");
      has_results |= !difference;
    } else if (fault) {
      console::report(fault->what());
      status_ = std::max(status_, Status::failure);
    }
    if (!has_results) return status_;

    for (const Selection& selection : job_.prints) print(selection.text, workspace_.select(selection));
    for (const Save& save : job_.saves) save_one(save);
    for (std::size_t i = 0; i < expected_.size(); ++i) compare(job_.expectations[i], expected_[i]);
    if (job_.output) judge(judge_output(*job_.output, *output_), "the output is as expected");
    return status_;
  }

 private:
  /// A mistake in what comes after the launches should not cost their time.
  void prepare_results() {
    for (const Selection& selection : job_.prints) selection.origin.blame([&] { return workspace_.select(selection); });
    for (const Save& save : job_.saves) {
      save.selection.origin.blame([&] { check_saveable(workspace_.select(save.selection), save.file); });
    }
    for (const Expectation& expectation : job_.expectations) {
      expectation.selection.origin.blame([&] {
        expected_.push_back(expected_values(expectation, workspace_.select(expectation.selection), job_.seed));
      });
    }
  }

  /// Whether all that the job could still give is output that cannot be written, as under `| head`.
  [[nodiscard]] bool nobody_listens() const {
    return console::output_failed() && job_.saves.empty() && job_.expectations.empty() && !job_.output && !job_.fault &&
           job_.options.trace.empty() && tools_->sanitizer() == nullptr;
  }

  std::optional<KernelFault> launch_all() {
    const InterruptCatcher interrupt;
    try {
      plan_.submit();
      watch(device_, plan_, [&] { return interrupt.caught() || nobody_listens(); });
      if (interrupt.caught()) return KernelFault("warpemu: error: interrupted", {.kind = Fault::Kind::interrupted});
    } catch (const KernelFault& fault) {
      return fault;
    }
    return std::nullopt;
  }

  void finish_tools() {
    try {
      tools_->finish([](std::string_view text) {
        console::print(text);
        console::flush();
      });
      const std::string trace = internal::file_of_this_rank(job_.options.trace);
      if (!trace.empty()) note(fmt::format("saved the trace to {}", trace));
    } catch (const InputError& error) {
      console::report_error(error.what());
      status_ = Status::bad_input;
    }
    const internal::Sanitizer* sanitizer = tools_->sanitizer();
    if (sanitizer == nullptr) return;
    if (!sanitizer->has_findings()) return note("the sanitizer found nothing");
    status_ = std::max(status_, Status::failure);
  }

  /// A file that cannot be written keeps no other from being saved.
  void save_one(const Save& save) {
    try {
      console::flush();  // The file may be standard output.
      save_array(workspace_.select(save.selection), save.file);
      note(fmt::format("saved {} to {}", save.selection.text, save.file.path.string()));
    } catch (const InputError& error) {
      console::report_error(error.what());
      status_ = Status::bad_input;
    }
  }

  void compare(const Expectation& expectation, const Array& expected) {
    const Selection& selection = expectation.selection;
    const Naming naming{selection.name, workspace_.find(selection.name).array.shape, selection.first.value_or(0)};
    const auto difference = selection.origin.blame(
        [&] { return describe_mismatch(workspace_.select(selection), expected, expectation.tolerance, naming); });
    judge(difference, fmt::format("{} is as expected ({})", selection.text, counted(expected.count(), "element")));
  }

  void judge(const std::optional<std::string>& difference, std::string_view otherwise) {
    if (!difference) {
      note(otherwise);
      return;
    }
    console::report_error(*difference);
    status_ = std::max(status_, Status::failure);
  }

  void note(std::string_view text) const {
    if (!quiet_) console::report(text);
  }

  const Job& job_;
  bool quiet_;
  Device device_;
  /// A job that is refused leaves an older trace as it is.
  std::unique_ptr<internal::Tools, void (*)(internal::Tools*)> tools_{&internal::Access::core(device_).tools,
                                                                      [](internal::Tools* tools) { tools->discard(); }};
  Module module_;
  Workspace workspace_;
  Plan plan_;
  std::vector<Array> expected_;
  /// Shared with the device, which may outlive this.
  std::shared_ptr<std::string> output_ = std::make_shared<std::string>();
  Status status_ = Status::success;
};

}  // namespace

Module load_module(Device& device, const Job& job) {
  const isa::DeviceProfile& profile = internal::Access::core(device).profile();
  const std::vector<Text>& files = job.ptx;
  std::vector<std::string> contents(files.size());
  std::vector<PtxText> texts;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string& path = files[i].text;
    contents[i] = files[i].origin.blame([&] {
      if (job.texts.contains(path)) return job.texts.at(path);
      return is_cuda_source(path) ? compile_device_code(path, profile) : File::open(path).read_all(largest_ptx_mib);
    });
    texts.push_back({contents[i], is_cuda_source(path) ? path + ".ptx" : path});
  }
  Module module = files.front().origin.blame([&] { return device.link(texts); });
  console::report(module.warnings());
  return module;
}

Status run_job(const Job& job, bool quiet, const std::filesystem::path& digests) {
  Runner runner(job, quiet);
  const Status status = runner.run();
  if (!digests.empty()) std::ofstream(digests) << runner.workspace().digests();
  return status;
}

}  // namespace warpemu::cli
