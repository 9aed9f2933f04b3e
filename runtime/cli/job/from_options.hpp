// The options that describe a job, alone or as changes to a launch file.
#pragma once

#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/cli/command.hpp"
#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

[[nodiscard]] std::vector<Option> job_options();

/// Whether an operand stands for a launch file, as a .toml file or a folder does.
[[nodiscard]] bool names_launch_file(const std::filesystem::path& operand);

[[nodiscard]] Job read_job(const Invocation& invocation);

/// These two are the halves of that. The tolerances given, as `[NAME=]AMOUNT`, are set where they apply.
using NamedTolerances = std::vector<std::pair<std::string_view, Tolerance*>>;
[[nodiscard]] Job read_job_without_tolerances(const Invocation& invocation);
void read_tolerances(const Invocation& invocation, const NamedTolerances& tolerances, std::string_view noun);

}  // namespace warpemu::cli
