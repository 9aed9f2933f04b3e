// `diff --locate`: the first instruction at which two sides part.
#pragma once

#include <string>

#include "runtime/cli/diff/sides.hpp"

namespace warpemu::cli {

/// Runs instrumented code on both sides, three times, and describes what it finds. `plain` has run without a fault.
[[nodiscard]] std::string locate(const Sides& sides, const Trials& plain, bool results_agree);

}  // namespace warpemu::cli
