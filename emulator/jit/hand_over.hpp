// From where compiled code has stopped to the interpreter's state.
#pragma once

#include <cstdint>
#include <optional>

#include "emulator/interpreter/context.hpp"
#include "emulator/jit/interface.hpp"

namespace warpemu::emulator::jit {

/// A step that the interpreter ran for compiled code, and after which that had to stop. Its results are in `scratch`.
struct InterruptedStep {
  std::uint32_t pc = 0;
  LaneMask finished = 0;
  /// They must run it again.
  LaneMask unfinished = 0;
};

/// Gives each warp of `context.block` the groups, frames and registers that it would have in the interpreter.
void hand_over(Context& context, const Legend& legend, const Interface& interface, const std::byte* activations,
               const std::optional<InterruptedStep>& interrupted);

}  // namespace warpemu::emulator::jit
