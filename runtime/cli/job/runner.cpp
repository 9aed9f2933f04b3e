#include "runtime/cli/job/runner.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/api/input_file.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/conclusion.hpp"
#include "runtime/cli/job/job_device.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/cli/job/watch.hpp"
#include "runtime/cli/job/workspace.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/cli/toolchain/compilers.hpp"

namespace warpemu::cli {
namespace {

class Runner {
 public:
  Runner(const Job& job, bool quiet, emulator::Observer* guest)
      : job_(job),
        device_(job.options, guest),
        module_(load_module(device_, job)),
        workspace_(job, device_, module_),
        plan_(job, device_, module_, workspace_),
        conclusion_(std::make_shared<Conclusion>(job, device_.tools(), workspace_, quiet)) {
    device_.redirect_output([conclusion = std::weak_ptr(conclusion_)](std::string_view text) {
      console::print(text);
      if (const std::shared_ptr<Conclusion> kept = conclusion.lock()) kept->note_output(text);
    });
  }

  [[nodiscard]] const Workspace& workspace() const { return workspace_; }

  Status run() {
    const std::optional<KernelFault> fault = launch_all();
    const Status status = conclusion_->finish_tools();
    if (fault && fault->fault().kind == Fault::Kind::interrupted && nobody_listens()) return status;
    return std::max(status, conclusion_->judge(fault));
  }

 private:
  /// Whether all that the job could still give is output that cannot be written, as under `| head`.
  [[nodiscard]] bool nobody_listens() const {
    return console::output_failed() && job_.saves.empty() && job_.expectations.empty() && !job_.output && !job_.fault &&
           job_.options.trace.empty() && device_.tools().sanitizer() == nullptr && device_.tools().profile() == nullptr;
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

  const Job& job_;
  JobDevice device_;
  Module module_;
  Workspace workspace_;
  Plan plan_;
  /// The device may still print after it has gone.
  std::shared_ptr<Conclusion> conclusion_;
};

}  // namespace

std::string read_ptx(const Text& file, const Job& job, const isa::DeviceProfile& profile) {
  const std::string& path = file.text;
  return file.origin.blame([&] {
    if (job.texts.contains(path)) return job.texts.at(path);
    return is_cuda_source(path) ? compile_device_code(path, profile)
                                : internal::read_file(path, internal::largest_ptx_mib);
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

Status run_job(const Job& job, bool quiet, const std::filesystem::path& digests, emulator::Observer* guest) {
  Runner runner(job, quiet, guest);
  const Status status = runner.run();
  if (!digests.empty()) write_file(digests, runner.workspace().digests());
  return status;
}

}  // namespace warpemu::cli
