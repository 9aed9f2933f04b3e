#include "runtime/cli/job/runner.hpp"

#include <algorithm>
#include <fstream>
#include <memory>
#include <utility>

#include "runtime/api/ranks.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/cli/job/results.hpp"
#include "runtime/cli/job/verdicts.hpp"
#include "runtime/cli/job/watch.hpp"
#include "runtime/cli/job/workspace.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/cli/toolchain/compilers.hpp"

namespace warpemu::cli {
namespace {

constexpr unsigned largest_ptx_mib = 1024;

class Runner {
 public:
  Runner(const Job& job, bool quiet)
      : job_(job),
        quiet_(quiet),
        device_(job.options),
        module_(load_module(device_, job)),
        workspace_(job, device_, module_),
        plan_(job, device_, module_, workspace_),
        results_(job, workspace_, quiet) {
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

    status_ = std::max(status_, results_.present());
    if (job_.output) judge(judge_output(*job_.output, *output_), "the output is as expected");
    return status_;
  }

 private:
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
      if (!trace.empty()) results_.note(fmt::format("saved the trace to {}", trace));
    } catch (const InputError& error) {
      console::report_error(error.what());
      status_ = Status::bad_input;
    }
    const internal::Sanitizer* sanitizer = tools_->sanitizer();
    if (sanitizer == nullptr) return;
    if (!sanitizer->has_findings()) return results_.note("the sanitizer found nothing");
    status_ = std::max(status_, Status::failure);
  }

  void judge(const std::optional<std::string>& difference, std::string_view otherwise) {
    status_ = std::max(status_, results_.judge(difference, otherwise));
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
  Results results_;
  /// Shared with the device, which may outlive this.
  std::shared_ptr<std::string> output_ = std::make_shared<std::string>();
  Status status_ = Status::success;
};

}  // namespace

std::string read_ptx(const Text& file, const Job& job, const isa::DeviceProfile& profile) {
  const std::string& path = file.text;
  return file.origin.blame([&] {
    if (job.texts.contains(path)) return job.texts.at(path);
    return is_cuda_source(path) ? compile_device_code(path, profile) : File::open(path).read_all(largest_ptx_mib);
  });
}

Module load_quietly(Device& device, const Job& job) {
  std::vector<std::string> contents(job.ptx.size());
  std::vector<PtxText> texts;
  for (std::size_t i = 0; i < job.ptx.size(); ++i) {
    const std::string& path = job.ptx[i].text;
    contents[i] = read_ptx(job.ptx[i], job, internal::Access::core(device).profile());
    texts.push_back({contents[i], is_cuda_source(path) ? path + ".ptx" : path});
  }
  return job.ptx.front().origin.blame([&] { return device.link(texts); });
}

Module load_module(Device& device, const Job& job) {
  Module module = load_quietly(device, job);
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
