// The interpreter's handlers: hot ones for each CPU level, and general ones that can run anything.
#pragma once

#include <span>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

/// All that is compiled once for each CPU level.
struct CpuKernels {
  /// Null for an operation that has no hot handler.
  Handler (*find_handler)(const ir::Op& op);
  void (*read_row)(const std::byte* place, ir::Width width, isa::Row& into);
  void (*write_row)(std::byte* place, ir::Width width, const isa::Row& from, LaneMask lanes);
  void (*copy_words)(std::uint32_t* to, const std::uint32_t* from, LaneMask lanes);
};

[[nodiscard]] const CpuKernels& kernels_for(CpuLevel level);

namespace handlers {

/// Runs the next step for those lanes whose predicate, xor the immediate, is set.
const Step* guard(const Step* step, Members members, Context& context);
/// Zeroes the result, whose width is the immediate.
const Step* clear(const Step* step, Members members, Context& context);
const Step* defer(const Step* step, Members members, Context& context);
const Step* jump(const Step* step, Members members, Context& context);
const Step* jump_back(const Step* step, Members members, Context& context);
[[nodiscard]] Handler branch_handler(bool inverted, bool backwards);

/// Any load, store or atomic, a lane at a time. Hot handlers leave it the lanes that they cannot vouch for.
const Step* access(const Step* step, const Member& member, Context& context);
/// Any `compute`, `exchange` or `shuffle`.
const Step* compute(const Step* step, const Member& member, Context& context);

/// Null for an operation that has hot handlers alone.
[[nodiscard]] Handler general_handler(const ir::Op& op);

}  // namespace handlers

/// Some of the lanes in an exchange, at their own instruction.
struct Party {
  const ir::Op* op;
  Registers registers;
  LaneMask lanes;
};

/// Whether some lane's member mask names a live lane that is not here, or is here for an exchange of its own.
[[nodiscard]] bool lacks_members(const std::uint32_t* members, LaneMask lanes, const Warp& warp);

/// Gathers the parties' sources, computes once, and gives each its results.
void run_exchange(std::span<const Party> parties, Context& context);

}  // namespace warpemu::emulator
