// What lets an observer read PTX's registers, although the register file uses its slots again and again.
#pragma once

#include <span>

#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator {

/// Follows each instruction that writes PTX's registers, and the function's entry, with a `notify` whose sources are
/// those registers. It runs when they have their values, however long the instruction has had to wait, and only as an
/// observer's `on_step`. Both kinds of `notify` get an instruction's guard as their first source. Comes after fusion,
/// which must not take these for uses.
void announce_results(ir::Function& function);

[[nodiscard]] inline bool announces_results(const ir::Op& op) {
  return op.code == ir::Code::notify && op.immediate != 0;
}
[[nodiscard]] inline bool announces_instruction(const ir::Op& op) {
  return op.code == ir::Code::notify && op.immediate == 0;
}

/// The upper halves of `.b128` registers are numbered after PTX's own, in their order.
[[nodiscard]] inline std::span<const ir::Value> announced_results(const ir::Op& op) {
  return std::span(op.sources).subspan(op.origin != nullptr && op.origin->guard ? 1 : 0);
}

}  // namespace warpemu::emulator
