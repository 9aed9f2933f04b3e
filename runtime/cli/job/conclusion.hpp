// The end of a job: the tools' reports, and whether its fault, its output and its buffers are as expected.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/api/tools.hpp"
#include "runtime/cli/job/results.hpp"

namespace warpemu::cli {

class Conclusion {
 public:
  /// Comes before the first launch, and throws for bad input. The job, the tools and the workspace must outlive it.
  Conclusion(const Job& job, internal::Tools& tools, const Workspace& workspace, bool quiet);

  void note_output(std::string_view text);

  /// These two report what they find.
  [[nodiscard]] Status finish_tools();
  [[nodiscard]] Status judge(const std::optional<KernelFault>& fault) const;

 private:
  const Job& job_;
  internal::Tools& tools_;
  bool quiet_;
  Results results_;
  std::string output_;
};

}  // namespace warpemu::cli
