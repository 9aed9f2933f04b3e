// What the emitter needs to know of a function.
//
// Compiled code runs a warp's blocks in the interpreter's order, lowest first, with a mask for each block at which
// lanes wait. A write needs to spare other lanes only if its register is live where they may be waiting. A register
// that never needs that, and whose writes all have one shape, is kept as scalars.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <vector>

#include <boost/dynamic_bitset.hpp>

#include "emulator/interpreter/executable.hpp"
#include "emulator/jit/analysis/shape.hpp"

namespace warpemu::emulator::jit {

/// Of registers or of blocks.
using Set = boost::dynamic_bitset<>;

template <class Visitor>
void for_each_in(const Set& set, const Visitor& visit) {
  for (std::size_t i = set.find_first(); i != Set::npos; i = set.find_next(i)) visit(static_cast<std::uint32_t>(i));
}

[[nodiscard]] inline std::vector<std::uint32_t> listed(const Set& set) {
  std::vector<std::uint32_t> members;
  for_each_in(set, [&](std::uint32_t member) { members.push_back(member); });
  return members;
}

/// What all the functions of a kernel have in common.
struct Subject {
  Subject(const Executable& of_kernel, const isa::Extent& block);

  /// Whether the emitter has code for a pure operation.
  [[nodiscard]] bool emits(const ir::Op& op) const;
  /// Whether it is an unordered load or store that cannot reach local memory or parameters.
  [[nodiscard]] bool is_plain_access(const ir::Op& op) const;

  const Executable& executable;
  Geometry geometry;
  std::vector<Shape> invariants;
  bool uses_stack = false;
};

struct BlockPlan {
  Set live_in;
  Set live_out;
  /// The blocks at which other lanes may be waiting while this one runs. Control goes through the lowest of them.
  Set waiting;
  /// What is live at those.
  Set spared;
  bool is_reached = false;
  /// Some lanes of the warp may be absent, or have left the function.
  bool lacks_lanes = false;
  /// It does nothing but end the thread, so lanes that are bound for it end at once.
  bool only_exits = false;
  /// Its last operation may send lanes different ways.
  bool diverges = false;
  /// On the first block of a loop that runs one thread at a time, the loop's last.
  std::optional<std::uint32_t> lane_loop_end;
  bool is_in_lane_loop = false;
};

class Analysis {
 public:
  struct TooTangled : std::exception {};

  /// Throws `TooTangled` for control flow that would take it more than a fraction of a second.
  Analysis(const Subject& subject, const ir::Function& function);

  [[nodiscard]] const BlockPlan& block(std::uint32_t index) const { return blocks_[index]; }
  [[nodiscard]] Shape shape_of(ir::Value value) const;
  /// What an operation makes, which its register may hold in a more general shape.
  [[nodiscard]] Derivation derivation_of(const ir::Op& op) const;
  /// Whether it is a `vote` or an `activemask` in which all lanes that run it take part together.
  [[nodiscard]] bool is_plain_vote(const ir::Op& op) const;
  [[nodiscard]] bool must_blend(const ir::Op& op, ir::Value result, std::uint32_t block) const;
  // A NaN gets the GPU's bits as late as it can: not at all if nothing can tell, and else where it is made, or where it
  // is read from a register that only f32 arithmetic fills.
  [[nodiscard]] bool sees_nan_bits(const ir::Op& op) const;
  [[nodiscard]] bool must_settle_nan(const ir::Op& op) const;
  [[nodiscard]] bool settles_when_read(ir::Value value) const {
    return !value.is_invariant && settles_when_read_[value.index];
  }
  /// Such a register lives in the warp's own memory, since other warps run in between.
  [[nodiscard]] bool crosses_barrier(std::uint32_t reg) const { return crosses_barrier_[reg]; }
  /// Before each operation of a block.
  [[nodiscard]] std::vector<Set> live_sets(std::uint32_t block) const;

 private:
  /// Accounts for so many operations on sets.
  void spend(std::size_t set_operations) const;
  void step_back(const ir::Op& op, Set& live) const;
  void find_liveness();
  void find_visible_nans();
  void settle();
  bool spread_shapes(std::uint32_t index);
  bool spread_flow(std::uint32_t index);
  bool arrive(const Set& candidates, bool lacks_lanes);
  bool choose_lane_loops();
  [[nodiscard]] bool suits_lane_loop(std::uint32_t first, std::uint32_t last) const;

  const Subject& subject_;
  const ir::Function& function_;
  std::vector<BlockPlan> blocks_;
  std::vector<Shape> shapes_;
  Set shows_nan_bits_;
  Set settles_when_read_;
  Set crosses_barrier_;
  mutable std::size_t effort_ = 0;
};

}  // namespace warpemu::emulator::jit
