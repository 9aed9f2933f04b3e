// How the instruction table hands an instruction's meaning to an engine.
#pragma once

#include <array>
#include <cstdint>

#include "isa/modifiers.hpp"

namespace warpemu::isa {

inline constexpr unsigned warp_size = 32;

/// One bit a lane.
using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

/// One value a lane, in the low bits.
using Row = std::array<std::uint64_t, warp_size>;

/// The host's vector instructions, in rising order: a host that has one level has those before it.
enum class CpuLevel : std::uint8_t { baseline, avx2, avx512 };

[[nodiscard]] CpuLevel best_cpu_level();

/// The operands of one instruction, for a whole warp.
///
/// Rows follow the operands' order, with the elements of `{a, b}` and `d|p` spread out; a `b128` value takes two rows,
/// low half first. An operand that was left out, or is `_`, still has its row: a source then holds zero. A predicate
/// is 0 or 1, with `!` applied. The carry flag, where the form uses it, is the last source or the last result.
/// A source's bits above its type's width are unspecified, and so may a result's be: the engine extends a result by
/// its type's sign when the register is wider.
struct WarpValues {
  const Row* sources;
  Row* results;
  /// The lanes that take part. The others hold arbitrary sources, and their results are dropped.
  LaneMask active;
  const Modifiers* modifiers;
  /// What the selector worked out from the instruction beforehand, so that the function need not search for words.
  std::uint64_t detail;
  /// What the function may use. Its results are the same at every level.
  CpuLevel cpu = CpuLevel::baseline;
};

/// Computes results from sources and touches nothing else. It must not trap on any bits.
using WarpFunction = void (*)(const WarpValues& values);

struct Computation {
  /// Null when the form is valid PTX that warpemu cannot compute.
  WarpFunction function = nullptr;
  std::uint64_t detail = 0;
};

/// The value that `atom` or `red` leaves in memory, given the old one and the operands b and c.
using AtomicFunction = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c);

/// The update for one element, of at most 64 bits, of an `atom` or `red`. `space` is where the address points,
/// `global` or `shared`: the two treat subnormals and NaNs differently.
[[nodiscard]] AtomicFunction atomic_function(const Modifiers& modifiers, Space space);

}  // namespace warpemu::isa
