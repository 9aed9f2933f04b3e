// Limits on what a short text can ask of lowering, which keep its time and memory in proportion to the text.
#pragma once

#include <optional>

#include "emulator/lowering/ir.hpp"
#include "emulator/lowering/reach.hpp"

namespace warpemu::emulator {

/// The first limit that a kernel and its functions pass, if any.
[[nodiscard]] std::optional<ir::Unsupported> find_excess(const isa::Module& module, const Reach& reach);

}  // namespace warpemu::emulator
