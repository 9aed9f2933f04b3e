// A job that ran once, somewhere else.
#pragma once

#include <filesystem>

#include "runtime/cli/job/execution.hpp"
#include "runtime/diff/recording/results.hpp"

namespace warpemu::cli {

class RecordedExecution : public Execution {
 public:
  /// Refuses the recording of a job with other buffers.
  RecordedExecution(const Job& job, const std::filesystem::path& recording);

  [[nodiscard]] Addresses addresses() const override;
  [[nodiscard]] Ending run() override;

 private:
  diff::RecordedResults results_;
};

}  // namespace warpemu::cli
