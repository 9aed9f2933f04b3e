// One row of the instruction table.
#pragma once

#include <cstdint>
#include <string_view>

#include "isa/computation.hpp"

namespace warpemu::isa {

struct Instruction;

/// How the lanes of a warp relate while they run a form that has a computation.
enum class Cooperation : std::uint8_t {
  /// Each lane's results depend on its own sources alone.
  none,
  /// The lanes that are active together exchange values: `shfl` and `vote` without `.sync`, `mma`.
  active_lanes,
  /// The last operand is a member mask: its lanes wait for each other, from any branch, and then exchange values.
  member_mask,
};

struct Form {
  /// The first word alone: `cp` for `cp.async.bulk`.
  std::string_view mnemonic;
  /// Chooses what an instruction of this form computes. Null for forms that act on memory, control flow or the
  /// machine: an engine knows those by their mnemonic.
  Computation (*select)(const Instruction& instruction) = nullptr;
  Cooperation cooperation = Cooperation::none;
  /// Whether the carry flag is a source. It is a result wherever the instruction has `.cc`.
  bool reads_carry = false;
};

}  // namespace warpemu::isa
