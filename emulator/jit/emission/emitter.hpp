// Emits one function. Its parts have a file each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/jit/emission/footprint.hpp"
#include "emulator/jit/emission/registers.hpp"

namespace warpemu::emulator::jit {

/// What the functions of one module share while they are emitted.
struct Assembly {
  /// Has the routine compiled if there is room, and says whether it is or will be.
  [[nodiscard]] bool include(std::uint32_t routine);

  const Subject& subject;
  Legend legend;
  std::set<std::string> declarations;
  /// In the order in which they were first needed.
  std::vector<std::uint32_t> routines;
  std::set<std::uint32_t> left_out;
  std::size_t operations = 0;
};

/// In bytes.
inline constexpr std::int64_t prefetch_distance = 2048;

[[nodiscard]] std::string function_name(std::uint32_t routine);

class Emitter {
 public:
  Emitter(Assembly& assembly, std::uint32_t routine);

  /// Empty when even the ways out of the function are too many.
  [[nodiscard]] std::optional<std::string> emit();

 private:
  /// Accesses of a block that differ only in their offset, and whose bounds are checked together.
  struct Batch {
    std::vector<const ir::Op*> members;
    /// The lowest offset, and from there to the end of the highest access.
    std::uint64_t lowest = 0;
    std::uint64_t bytes = 0;
    bool writes = false;
  };

  struct Checked {
    std::uint64_t lowest = 0;
    /// For each row, where its lowest address lies on the host under the batch's lowest offset.
    Terms hosts;
  };

  /// The state of one thread in a loop that runs a thread at a time.
  struct LaneLoop;

  // control.cpp
  void emit_rounds();
  void emit_device_function();
  void emit_blocks();
  void emit_block(std::uint32_t index);
  void leave_block_to_interpreter();
  void start_lanes(const Term& lanes, const Set& live);
  void emit_terminator(const ir::Op& op);
  void send(std::uint32_t successor, const Term& lanes, Set& candidates);
  void go_to_lowest(const Set& candidates);
  /// About how many steps lie between the start of a block and the end of the current one.
  [[nodiscard]] std::size_t steps_since(std::uint32_t block) const;
  /// `stop` is where to go when the emulator asks for that.
  void spend_budget(std::size_t steps, Label stop);
  void remove_lanes(const Term& lanes);
  void emit_barrier();
  void emit_call(const ir::Op& op);
  void emit_return(const ir::Op& op);

  // stops.cpp
  /// Code that hands over with the running lanes before the current operation.
  [[nodiscard]] Label hand_over(bool is_in_call = false);
  [[nodiscard]] Label hand_over_at(std::uint32_t pc, const Term& lanes, const Set& live, const Set& waiting,
                                   bool is_in_call = false);
  /// Code that stops after the interpreter has met a fault in the current operation.
  [[nodiscard]] Label stop_for_fault();
  void stop_here();
  [[nodiscard]] std::uint32_t current_pc() const;
  /// The two halves of a stop: what is its own, and what several can share.
  void record_site(std::uint32_t pc, const Term& lanes, const Set& live, const Set& waiting, bool is_in_call = false);
  void save_and_leave(Set live, const Set& waiting);
  [[nodiscard]] std::uint32_t mask_offset(std::uint32_t block);

  // operations.cpp
  void emit_operation(const ir::Op& op);
  void emit_unguarded(const ir::Op& op);
  void emit_pure(const ir::Op& op);
  [[nodiscard]] Held read_index(const ir::Op& op, const Shape& shape);
  void expect_no_wrap(const ir::Op& op, std::size_t source);
  void emit_through_interpreter(const ir::Op& op);
  void write_result(const ir::Op& op, std::size_t index, const Held& value);

  // exchanges.cpp
  [[nodiscard]] bool emit_exchange(const ir::Op& op);
  void emit_fixed_shuffle(const ir::Op& op, std::uint32_t distance, std::uint32_t bounds);
  [[nodiscard]] Term vote_of(const ir::Op& op);

  // bounds.cpp
  /// It starts with the operation at hand.
  [[nodiscard]] Batch find_batch() const;
  [[nodiscard]] Term new_window(const ir::Op& op, const Batch& batch);
  /// `host` if the access `fits` its window, and else what `Interface::aim` answers to the request.
  [[nodiscard]] Term host_or_aim(const Term& fits, const Term& host, const Terms& request, Label failure);
  [[nodiscard]] Term row_lanes(unsigned row);
  void check_batch(const ir::Op& op, const Footprint& footprint);
  [[nodiscard]] Terms hosts_of(const ir::Op& op);

  // accesses.cpp
  [[nodiscard]] bool emit_affine_access(const ir::Op& op);
  [[nodiscard]] Term unless_idle(unsigned row, const Term& host);
  void emit_level_access(const ir::Op& op, const Terms& hosts);
  void emit_wide_access(const ir::Op& op, const Footprint& footprint, const Terms& hosts);
  void emit_sparse_access(const ir::Op& op, std::uint64_t stride, const Terms& hosts);
  void write_loaded(const ir::Op& op, std::size_t index, const Terms& rows);

  // lane_loops.cpp
  void emit_lane_loop(std::uint32_t first, std::uint32_t last);
  void emit_for_lane(const ir::Op& op, LaneLoop& loop);
  void emit_lane_access(const ir::Op& op, LaneLoop& loop);
  void check_lane_batch(const ir::Op& op, LaneLoop& loop);
  [[nodiscard]] Label hand_over_lane(LaneLoop& loop, std::uint32_t pc, const Set& live);

  [[nodiscard]] const BlockPlan& plan() const { return analysis_.block(block_); }
  /// Where to go on once a block has no lanes: to the first at which others wait, or to the end.
  [[nodiscard]] Label first_waiting(const BlockPlan& block) const {
    return block.waiting.none() ? end_ : labels_[block.waiting.find_first()];
  }
  [[nodiscard]] const Geometry& geometry() const { return assembly_.subject.geometry; }
  [[nodiscard]] Term field(std::size_t offset) { return out_.offset(interface_, static_cast<std::int64_t>(offset)); }
  [[nodiscard]] Term fixed_pointer(std::size_t offset) { return out_.load_fixed(pointer, field(offset)); }
  [[nodiscard]] Term in_activation(std::size_t offset) {
    return out_.offset(activation_, static_cast<std::int64_t>(offset));
  }
  /// Of the running warp, in an array of the interface.
  [[nodiscard]] Term of_warp(std::size_t offset, unsigned element_bytes);
  /// Of the operation's own step, after any guard's.
  [[nodiscard]] Term place_of(const ir::Op& op) const;

  Assembly& assembly_;
  std::uint32_t routine_index_;
  const Routine& routine_;
  const ir::Function& function_;
  Analysis analysis_;
  Writer out_;
  RegisterFile registers_;
  /// The first step of each operation.
  std::unordered_map<const ir::Op*, std::uint32_t> steps_;

  Term interface_{pointer, "%interface"};
  Term activation_;
  Term warp_;
  /// Variables: the lanes that have not left the function, those that wait at each block, and the steps left.
  Term present_;
  Terms waiting_;
  Term budget_;
  std::vector<Label> labels_;
  /// Where the warp goes when it has no lanes left in the function, and for a kernel where the next warp's turn begins.
  Label end_ = 0;
  Label next_warp_ = 0;
  std::vector<Label> resumptions_;
  std::optional<std::uint64_t> barrier_number_;
  /// Registers that are written with a blend, and so are read before they hold anything.
  Set blended_;
  /// Offsets in the activation, by block.
  std::map<std::uint32_t, std::uint32_t> saved_masks_;
  std::size_t cost_ = 0;

  // Of the operation at hand.
  std::uint32_t block_ = 0;
  std::size_t position_ = 0;
  std::vector<Set> live_;
  /// The lanes in the block, and those of them that pass the operation's guard.
  Term running_;
  Term active_;
  std::map<const ir::Op*, Checked> checked_;
};

}  // namespace warpemu::emulator::jit
