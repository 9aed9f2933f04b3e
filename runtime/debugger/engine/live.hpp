// Reading a warp of the machine itself, from inside an observer.
#pragma once

#include <cstddef>

#include "emulator/interpreter/context.hpp"

namespace warpemu::debugger {

/// The operations that a session hears of. They count towards a warp's turn, so the log must ask for the same.
[[nodiscard]] bool is_followed(const emulator::ir::Op& op);

/// The group that has those lanes.
[[nodiscard]] const emulator::Group& group_with(const emulator::Warp& warp, isa::LaneMask lanes);

/// Those of `lanes` for which the guard of a `notify`'s instruction holds.
[[nodiscard]] isa::LaneMask passing_lanes(const emulator::ir::Op& notify, const emulator::Context& context,
                                          isa::LaneMask lanes);

/// The instruction that lanes at `pc` wait in, or else come to next. Null at the end of a function.
[[nodiscard]] const isa::Instruction* instruction_at(const emulator::Routine& routine, std::uint32_t pc);

/// For a group that waits at one.
[[nodiscard]] std::uint32_t barrier_of(const emulator::Launch& launch, const emulator::Warp& warp,
                                       const emulator::Group& group);

/// The lane that each lane of a shuffle reads.
[[nodiscard]] isa::Row shuffle_sources(const emulator::ir::Op& shuffle, const emulator::Registers& registers);

}  // namespace warpemu::debugger
