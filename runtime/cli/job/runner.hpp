// Carrying out a job.
#pragma once

#include "runtime/cli/job/job.hpp"
#include "runtime/cli/status.hpp"

namespace warpemu::cli {

/// Checks all that it can before the first launch, and throws for bad input. Reports faults and mismatches itself, and
/// unless `quiet`, also what matched and what was saved.
[[nodiscard]] Status run_job(const Job& job, bool quiet);

}  // namespace warpemu::cli
