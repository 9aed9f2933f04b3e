// The operands of a checked `launch`.
#pragma once

#include <cstdint>

namespace warpemu::frontend::launch_operand {

/// Indexes into `isa::Instruction::operands`.
enum Place : std::uint8_t {
  status,     ///< A list of one register, or an empty one. It is all that `launch.wait` has.
  kernel,     ///< A function.
  grid,       ///< A vector of three.
  block,      ///< A vector of three.
  shared,     ///< Zero where it was left out.
  stream,     ///< Zero where it was left out.
  arguments,  ///< A list: a register, a special register, a constant or a variable for each of the kernel's parameters.
};

}  // namespace warpemu::frontend::launch_operand
