// The options that describe a job, alone or as changes to a launch file.
#pragma once

#include <vector>

#include "runtime/cli/command.hpp"
#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

[[nodiscard]] std::vector<Option> job_options();

[[nodiscard]] Job read_job(const Invocation& invocation);

}  // namespace warpemu::cli
