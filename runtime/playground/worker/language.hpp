// What the editor needs to know of PTX.
#pragma once

#include "runtime/playground/json.hpp"

namespace warpemu::playground {

/// The devices, the instruction table, the special registers, and whether there is a compiler.
[[nodiscard]] Json about();

/// The diagnostics of a setup's PTX. Without errors, also its kernels and the source line of each instruction.
[[nodiscard]] Json check(const Fields& setup);

}  // namespace warpemu::playground
