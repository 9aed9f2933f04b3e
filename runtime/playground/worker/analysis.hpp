// A whole run under the sanitizer and the profiler, beside the one that the page steps through.
#pragma once

#include <optional>

#include <warpemu/error.hpp>

#include "runtime/playground/json.hpp"

namespace warpemu::playground {

/// The findings, each line's counters, each kernel's occupancy, the device's timeline, and each buffer's first values.
[[nodiscard]] Json analyse(const Fields& setup);

[[nodiscard]] Json describe_fault(const std::optional<KernelFault>& fault);

}  // namespace warpemu::playground
