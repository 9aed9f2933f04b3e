// What a job prints, saves and expects of its buffers once its launches are done.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cli/job/workspace.hpp"
#include "runtime/cli/status.hpp"

namespace warpemu::cli {

class Results {
 public:
  /// Throws for bad input, so that a mistake in what comes after the launches does not cost their time. Unless `quiet`,
  /// it will also say what matched and what was saved. The job and the workspace must outlive it.
  Results(const Job& job, const Workspace& workspace, bool quiet);

  [[nodiscard]] Status present() const;

  /// Reports a difference, or else notes that there is none.
  [[nodiscard]] Status judge(const std::optional<std::string>& difference, std::string_view otherwise) const;
  void note(std::string_view text) const;

 private:
  [[nodiscard]] Status save(const Save& save) const;
  [[nodiscard]] Status compare(const Expectation& expectation, const Array& expected) const;

  const Job& job_;
  const Workspace& workspace_;
  bool quiet_;
  std::vector<Array> expected_;
};

}  // namespace warpemu::cli
