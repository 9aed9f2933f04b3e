// Judging what kernels printed and how they stopped. Each function describes a difference, or returns nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

[[nodiscard]] std::optional<std::string> judge_output(const ExpectedOutput& expected, std::string_view output);

[[nodiscard]] std::optional<std::string> judge_fault(const ExpectedFault& expected,
                                                     const std::optional<KernelFault>& actual);

}  // namespace warpemu::cli
