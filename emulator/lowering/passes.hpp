// The passes over lowered code, in the order in which they run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator {

class ProgramBuilder;

/// Drops unreachable blocks and orders the rest so that running the lowest pc first reconverges as early as possible:
/// topologically, with each loop contiguous and closed by one latch. A seed picks among the orders that qualify.
void order_blocks(ir::Function& function, std::optional<std::uint64_t> seed);

/// Joins each block that only jumps to the next with that one, where nothing else leads there. Needs ordered blocks.
void join_blocks(ir::Function& function);

/// Has an approximate division by a register that holds a constant compute what one by the constant itself does.
void fold_constant_divisors(ir::Function& function, const ir::Program& program);

/// Turns products and sums without a rounding modifier into fmas where the GPU's compiler does. Needs joined blocks.
void fuse_products(ir::Function& function, ProgramBuilder& program);

/// Moves what is the same in every warp of a launch to the program's prologue. Needs ordered blocks.
void hoist_invariants(ir::Function& function, ir::Program& program);

/// Removes pure operations whose results nothing reads, and turns such atomics into reductions.
void remove_dead_code(ir::Function& function);

/// From the first to the last point at which a register holds something. Operation `n`, counted through all blocks,
/// reads at point `2n` and writes at `2n + 1`.
struct LiveRange {
  std::uint32_t first = ~0U;
  std::uint32_t last = 0;
  std::uint32_t mentions = 0;
  /// Some path reads it before anything has written it.
  bool is_live_on_entry = false;
};

/// One range a register.
[[nodiscard]] std::vector<LiveRange> find_live_ranges(const ir::Function& function);

/// For each block, the registers that it writes and that some path from its end reads.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> find_live_outs(const ir::Function& function);

/// Where a function's registers lie in a warp's frame: predicates, then the register file, then the spill slots.
struct FrameLayout {
  /// In bytes, by register.
  std::vector<std::int32_t> offsets;
  /// What must be zeroed on entry, so that a read before any write gives the same value in every run.
  std::vector<ir::Value> uninitialised;
  std::uint32_t bytes = 0;
  /// Both in 32-bit units a thread.
  std::uint32_t registers = 0;
  std::uint32_t spill_slots = 0;
};

/// The bytes that a word takes for a whole warp. A doubleword takes two rows, and a predicate is a lane mask.
inline constexpr std::uint32_t row_bytes = isa::warp_size * sizeof(std::uint32_t);

[[nodiscard]] FrameLayout allocate_registers(const ir::Function& function, unsigned max_registers);

}  // namespace warpemu::emulator
