#include "runtime/cli/job/conclusion.hpp"

#include <algorithm>

#include "runtime/api/ranks.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/cli/job/expectations.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {

Conclusion::Conclusion(const Job& job, internal::Tools& tools, const Workspace& workspace, bool quiet)
    : job_(job), tools_(tools), quiet_(quiet), results_(job, workspace, quiet) {
  if (job.fault && tools.sanitizer() != nullptr) tools.sanitizer()->expect_fault();
}

/// Output beyond the expected length is wrong whatever it says, and an endless loop must not fill the memory.
void Conclusion::note_output(std::string_view text) {
  if (job_.output && output_.size() < (2 * job_.output->text.size()) + chunk_bytes) output_ += text;
}

Status Conclusion::finish_tools() {
  Status status = Status::success;
  console::flush();  // Some reports go to standard error, and belong after the kernels' output.
  try {
    tools_.finish([](std::string_view text) {
      console::print(text);
      console::flush();
    });
    const std::string trace = internal::file_of_this_rank(job_.options.trace);
    if (!trace.empty()) results_.note(fmt::format("saved the trace to {}", trace));
    const Options& options = job_.options;
    for (const std::string& file : {options.profile_json, options.profile_html, options.profile_lcov}) {
      if (file.empty()) continue;
      results_.note(fmt::format("saved the profile to {}", internal::file_of_this_rank(file).string()));
    }
  } catch (const InputError& error) {
    console::report_error(error.what());
    status = Status::bad_input;
  }
  const internal::Sanitizer* sanitizer = tools_.sanitizer();
  if (sanitizer == nullptr) return status;
  if (sanitizer->has_findings()) return std::max(status, Status::failure);
  results_.note("the sanitizer found nothing");
  return status;
}

Status Conclusion::judge(const std::optional<KernelFault>& fault) const {
  Status status = Status::success;
  if (job_.fault) {
    const auto difference = judge_fault(*job_.fault, fault);
    if (fault && (difference || !quiet_)) console::report(fault->what());
    status = results_.judge(difference, "the fault is as expected");
    if (fault && difference) return status;
  } else if (fault) {
    console::report(fault->what());
    return Status::failure;
  }
  status = std::max(status, results_.present());
  if (!job_.output) return status;
  return std::max(status, results_.judge(judge_output(*job_.output, output_), "the output is as expected"));
}

}  // namespace warpemu::cli
