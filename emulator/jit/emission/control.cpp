// The frame of a compiled function, its blocks and branches, barriers and calls.
#include <algorithm>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

#include "emulator/jit/emission/emitter.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;

/// LLVM's time grows faster than a function. Beyond this many operations and saves, the rest is the interpreter's.
constexpr std::size_t highest_cost = 6000;
/// Handing over the rest has a cost too, and at this the whole kernel is the interpreter's.
constexpr std::size_t hopeless_cost = 3 * highest_cost;
/// A barrier resets many variables, and so many count as one operation.
constexpr std::size_t resets_per_cost = 16;
/// LLVM's time goes with the square of the number of branches that may divide a warp.
constexpr std::size_t cost_of_divergence = 10;
constexpr std::size_t most_table_targets = 64;
/// Of the host's stack. A call beyond it is the interpreter's.
constexpr std::uint64_t most_stack_bytes = 256 << 10;

constexpr Type word_row{32, warp_size};

}  // namespace

Emitter::Emitter(Assembly& assembly, std::uint32_t routine)
    : assembly_(assembly),
      routine_index_(routine),
      routine_(assembly.subject.executable.routines[routine]),
      function_(*routine_.function),
      analysis_(assembly.subject, function_),
      out_(assembly.declarations),
      registers_(out_, assembly.subject, function_, analysis_,
                 word_offset(argument_words(routine_) + result_words(routine_))),
      present_(out_.variable(i32)),
      budget_(out_.variable(i32)),
      end_(out_.new_label()),
      blended_(function_.registers.size()) {
  for (std::uint32_t pc = routine_.block_starts.front(); pc < routine_.steps.size(); ++pc)
    steps_.emplace(routine_.steps[pc].op, pc);
  for (std::uint32_t index = 0; index < function_.blocks.size(); ++index) {
    waiting_.push_back(out_.variable(i32));
    labels_.push_back(out_.new_label());
    for (const ir::Op& op : function_.blocks[index].ops) {
      for (const ir::Value result : op.results) {
        if (op.guard || analysis_.block(index).is_in_lane_loop || analysis_.must_blend(op, result, index))
          blended_.set(result.index);
      }
    }
  }
}

std::optional<std::string> Emitter::emit() {
  const bool is_kernel = routine_index_ == 0;
  is_kernel ? emit_rounds() : emit_device_function();
  if (cost_ > hopeless_cost) return std::nullopt;
  Legend& legend = assembly_.legend;
  legend.registers[routine_index_] = registers_.saved();
  legend.activation_bytes = std::max(legend.activation_bytes, registers_.activation_bytes());
  return out_.finish(fmt::format("define {}i32 {}(ptr noalias %interface, ptr noalias %activations{})",
                                 is_kernel ? "" : "internal ", function_name(routine_index_),
                                 is_kernel ? "" : ", i32 %lanes, i64 %stack_start"));
}

Term Emitter::of_warp(std::size_t offset, unsigned element_bytes) {
  return out_.offset(field(offset), out_.binary("mul", out_.resize(warp_, 64), element_bytes));
}

Term Emitter::place_of(const ir::Op& op) const {
  return constant(i64, std::uint64_t{routine_index_} << 32 | (steps_.at(&op) + (op.guard ? 1 : 0)));
}

/// Rounds over the warps. The first starts each; the others resume those that wait at a barrier.
void Emitter::emit_rounds() {
  out_.store(constant(i32, steps_per_budget), budget_);
  const Term warp = out_.variable(i32);
  const Term is_first_round = out_.variable(i1);
  const Term any_waits = out_.variable(i1);
  const Term invariants = fixed_pointer(offsetof(Interface, invariants));
  const Term stride = out_.load_fixed(i64, field(offsetof(Interface, activation_bytes)));
  const Label start = out_.new_label();
  const Label resume = out_.new_label();
  const Label advance = out_.new_label();
  next_warp_ = out_.new_label();
  out_.store(constant(i1, 1), is_first_round);

  const Label round = out_.mark();
  out_.store(constant(i32, 0), warp);
  out_.store(constant(i1, 0), any_waits);
  const Label turn = out_.mark();
  warp_ = out_.load(i32, warp);
  activation_ = out_.offset({pointer, "%activations"}, out_.binary("mul", out_.resize(warp_, 64), stride));
  registers_.set_addresses(invariants, activation_);
  out_.store(warp_, field(offsetof(Interface, warp)));
  out_.branch(out_.load(i1, is_first_round), start, resume);

  out_.begin(start);
  const unsigned ragged = geometry().threads % warp_size;
  const Term all = constant(i32, all_lanes);
  start_lanes(ragged == 0 ? all
                          : out_.select(out_.compare("eq", warp_, geometry().warps - 1),
                                        constant(i32, lane_bit(ragged) - 1), all),
              Set(function_.registers.size()));
  out_.store(out_.load(i32, present_), of_warp(offsetof(Interface, live), sizeof(LaneMask)));
  emit_blocks();

  out_.begin(resume);
  if (resumptions_.empty()) {
    out_.jump(advance);
  } else {
    resumptions_.insert(resumptions_.begin(), advance);
    out_.dispatch(out_.load(i32, in_activation(offsetof(Activation, resumption))), resumptions_);
  }
  out_.begin(end_);
  if (!resumptions_.empty()) out_.store(constant(i32, 0), in_activation(offsetof(Activation, resumption)));
  out_.store(constant(i32, 0), of_warp(offsetof(Interface, live), sizeof(LaneMask)));
  out_.jump(advance);
  out_.begin(next_warp_);
  out_.store(constant(i1, 1), any_waits);
  out_.jump(advance);

  out_.begin(advance);
  const Term next = out_.binary("add", warp_, 1);
  out_.store(next, warp);
  const Label round_end = out_.new_label();
  out_.branch(out_.compare("ult", next, geometry().warps), turn, round_end);
  out_.begin(round_end);
  const Label again = out_.aside([&] {
    out_.store(constant(i1, 0), is_first_round);
    out_.store(constant(i32, 1), field(offsetof(Interface, has_passed_barrier)));
    out_.jump(round);
  });
  out_.branch(out_.load(i1, any_waits), again, out_.aside([&] { out_.leave(constant(i32, 0)); }));
}

void Emitter::emit_device_function() {
  activation_ = {pointer, "%activations"};
  warp_ = out_.load(i32, field(offsetof(Interface, warp)));
  registers_.set_addresses(fixed_pointer(offsetof(Interface, invariants)), activation_);
  const Term tops = out_.load(pointer, of_warp(offsetof(Interface, stack_tops), sizeof(void*)));
  const Term tops_on_entry = in_activation(offsetof(Activation, stack_tops_on_entry));
  if (assembly_.subject.uses_stack) out_.store(out_.load(word_row, tops), tops_on_entry);
  out_.store(out_.load(i32, field(offsetof(Interface, budget))), budget_);
  start_lanes({i32, "%lanes"}, Set(function_.registers.size()));
  emit_blocks();
  out_.begin(end_);
  if (assembly_.subject.uses_stack) out_.store(out_.load(word_row, tops_on_entry), tops);
  out_.store(out_.load(i32, budget_), field(offsetof(Interface, budget)));
  out_.leave(constant(i32, 0));
}

/// At the function's start or after a barrier. Nothing is then carried over from another warp's turn.
void Emitter::start_lanes(const Term& lanes, const Set& live) {
  out_.store(lanes, present_);
  for (const Term& mask : waiting_) out_.store(constant(i32, 0), mask);
  for_each_in(blended_ - live, [&](std::uint32_t reg) {
    if (!analysis_.crosses_barrier(reg)) registers_.clear(reg);
  });
  cost_ += (waiting_.size() + blended_.count()) / resets_per_cost;
}

void Emitter::emit_blocks() {
  for_each_in(analysis_.block(0).live_in, [&](std::uint32_t reg) { registers_.clear(reg); });
  out_.store(out_.load(i32, present_), waiting_.front());
  out_.jump(labels_.front());
  for (std::uint32_t index = 0; index < labels_.size() && cost_ <= hopeless_cost; ++index) {
    if (!analysis_.block(index).is_reached) continue;
    // Past the limit no block leads to another, so all the ways to this one are known.
    if (cost_ > highest_cost && !out_.is_target(labels_[index])) continue;
    emit_block(index);
    index = analysis_.block(index).lane_loop_end.value_or(index);
  }
}

void Emitter::emit_block(std::uint32_t index) {
  block_ = index;
  out_.begin(labels_[index]);
  const bool is_alone = plan().waiting.none();
  running_ = !is_alone            ? out_.load(i32, waiting_[index])
             : plan().lacks_lanes ? out_.load(i32, present_)
                                  : constant(i32, all_lanes);
  out_.store(constant(i32, 0), waiting_[index]);
  cost_ += plan().diverges ? cost_of_divergence : 0;
  if (cost_ > highest_cost && index != 0) return leave_block_to_interpreter();
  if (!running_.is_constant()) {
    const Label has_lanes = out_.new_label();
    out_.branch(out_.compare("ne", running_, 0), has_lanes, first_waiting(plan()));
    out_.begin(has_lanes);
  }
  if (plan().lane_loop_end) return emit_lane_loop(index, *plan().lane_loop_end);

  const std::vector<ir::Op>& ops = function_.blocks[index].ops;
  live_ = analysis_.live_sets(index);
  checked_.clear();
  for (position_ = 0; position_ + 1 < ops.size(); ++position_) {
    if (++cost_ > highest_cost && ops[position_].code != Code::enter) return out_.jump(hand_over());
    emit_operation(ops[position_]);
  }
  active_ = running_;
  emit_terminator(ops.back());
}

/// It may have no lanes, as long as others wait.
void Emitter::leave_block_to_interpreter() {
  const Label stop = hand_over_at(routine_.block_starts[block_], running_, plan().live_in, plan().waiting);
  out_.branch(out_.compare("ne", out_.load(i32, present_), 0), stop, end_);
}

void Emitter::emit_terminator(const ir::Op& op) {
  const std::vector<std::uint32_t>& successors = function_.blocks[block_].successors;
  Set candidates = plan().waiting;
  if (successors.empty()) {
    emit_unguarded(op);
  } else if (op.code == Code::jump) {
    send(successors[0], running_, candidates);
  } else if (op.code == Code::branch && !plan().diverges) {
    const auto way_to = [&](std::uint32_t successor) {
      return out_.aside([&] {
        Set others = plan().waiting;
        send(successor, running_, others);
        go_to_lowest(others);
      });
    };
    const Term holds = registers_.read(op.sources[0]).parts[0];
    const Label taken = way_to(successors[0]);
    return out_.branch(holds, taken, way_to(successors[1]));
  } else if (op.code == Code::branch) {
    const Term holds = registers_.read_row(op.sources[0]);
    send(successors[0], out_.binary("and", running_, holds), candidates);
    send(successors[1], out_.binary("and", running_, out_.invert(holds)), candidates);
  } else if (successors.size() > most_table_targets) {
    return out_.jump(hand_over());
  } else {
    const Term indices = registers_.read_row(op.sources[0]);
    const auto lanes_where = [&](std::string_view relation, std::size_t index) {
      return out_.binary("and", running_, out_.reinterpret(out_.compare(relation, indices, index), i32));
    };
    out_.expect(out_.compare("eq", lanes_where("uge", successors.size()), 0), hand_over());
    for (std::size_t i = 0; i < successors.size(); ++i) send(successors[i], lanes_where("eq", i), candidates);
  }
  go_to_lowest(candidates);
}

void Emitter::send(std::uint32_t successor, const Term& lanes, Set& candidates) {
  if (analysis_.block(successor).only_exits) return remove_lanes(lanes);
  out_.store(out_.binary("or", out_.load(i32, waiting_[successor]), lanes), waiting_[successor]);
  candidates.set(successor);
}

void Emitter::go_to_lowest(const Set& candidates) {
  if (candidates.none()) return out_.jump(end_);
  const auto lowest = static_cast<std::uint32_t>(candidates.find_first());
  if (lowest <= block_) {
    // Leaving here, and not from the loop's first block, gives LLVM the usual shape of a loop.
    const Term lanes = out_.load(i32, waiting_[lowest]);
    const BlockPlan& header = analysis_.block(lowest);
    const Label again = out_.new_label();
    out_.branch(out_.compare("ne", lanes, 0), again, first_waiting(header));
    out_.begin(again);
    spend_budget(steps_since(lowest),
                 hand_over_at(routine_.block_starts[lowest], lanes, header.live_in, Set(candidates).reset(lowest)));
  }
  out_.jump(labels_[lowest]);
}

std::size_t Emitter::steps_since(std::uint32_t block) const {
  return routine_.block_starts[block_] - routine_.block_starts[block] + function_.blocks[block_].ops.size();
}

void Emitter::spend_budget(std::size_t steps, Label stop) {
  const Term left = out_.binary("sub", out_.load(i32, budget_), steps);
  out_.store(left, budget_);
  const Label after = out_.new_label();
  out_.expect(out_.compare("sgt", left, 0), out_.aside([&] {
    out_.store(constant(i32, steps_per_budget), budget_);
    const Term must_stop = out_.call_rarely(i32, fixed_pointer(offsetof(Interface, keep_going)), {interface_});
    out_.branch(out_.compare("eq", must_stop, 0), after, stop);
  }));
  out_.jump(after);
  out_.begin(after);
}

void Emitter::remove_lanes(const Term& lanes) {
  const Term left = out_.binary("and", out_.load(i32, present_), out_.invert(lanes));
  out_.store(left, present_);
  if (routine_index_ == 0) out_.store(left, of_warp(offsetof(Interface, live), sizeof(LaneMask)));
}

void Emitter::emit_barrier() {
  const ir::Op& op = function_.blocks[block_].ops[position_];
  const std::uint32_t pc = steps_.at(&op);
  if (routine_index_ != 0 || routine_.steps[pc].pace != Pace::barrier) return stop_here();
  // Warps may meet at different instructions, but here they all name one barrier.
  const std::optional<std::uint64_t> number = analysis_.shape_of(op.sources[0]).constant;
  if (!barrier_number_) barrier_number_ = number;
  if (number != barrier_number_) return stop_here();
  if (plan().waiting.any()) out_.expect(out_.compare("eq", running_, out_.load(i32, present_)), hand_over());

  Legend& legend = assembly_.legend;
  legend.barriers.push_back(static_cast<std::uint32_t>(legend.sites.size()));
  legend.sites.push_back({0, {{.pc = pc, .live = listed(live_[position_])}}});
  for_each_in(live_[position_], [&](std::uint32_t reg) { registers_.save(reg); });
  out_.store(constant(i32, legend.barriers.size()), in_activation(offsetof(Activation, resumption)));
  out_.jump(next_warp_);

  out_.begin(resumptions_.emplace_back(out_.new_label()));
  if (!running_.is_constant()) running_ = out_.load(i32, of_warp(offsetof(Interface, live), sizeof(LaneMask)));
  start_lanes(running_, live_[position_]);
}

void Emitter::emit_call(const ir::Op& op) {
  const Executable& executable = assembly_.subject.executable;
  const auto found = executable.routine_at_address.find(analysis_.shape_of(op.sources[0]).constant.value_or(0));
  if (found == executable.routine_at_address.end()) return stop_here();
  const Routine& callee = *found->second;
  const auto index = static_cast<std::uint32_t>(&callee - executable.routines.data());
  if (argument_words(callee) >= op.sources.size() || !assembly_.include(index)) return stop_here();
  assembly_.legend.has_calls = true;

  const Term stride = out_.load_fixed(i64, field(offsetof(Interface, activation_bytes)));
  const Term activation =
      routine_index_ == 0 ? fixed_pointer(offsetof(Interface, calls)) : out_.offset(activation_, stride);
  const Label before = hand_over();
  out_.expect(out_.compare("ult", activation, fixed_pointer(offsetof(Interface, calls_end))), before);
  const Term stack = out_.cast("ptrtoint", out_.variable(i32), i64);
  const Term stack_start = routine_index_ == 0 ? stack : Term{i64, "%stack_start"};
  out_.expect(out_.compare("ult", out_.binary("sub", stack_start, stack), most_stack_bytes), before);
  spend_budget(callee.steps.size(), before);
  out_.store(out_.load(i32, budget_), field(offsetof(Interface, budget)));
  for (std::size_t i = 0; i < argument_words(callee); ++i) {
    out_.store(registers_.read_row(op.sources[i + 1]), out_.offset(activation, word_offset(i)));
  }
  const Term stopped = out_.call(i32, {pointer, function_name(index)}, {interface_, activation, active_, stack_start});
  out_.expect(out_.compare("eq", stopped, 0), hand_over(true));
  out_.store(out_.load(i32, field(offsetof(Interface, budget))), budget_);
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    const Term word = i < result_words(callee)
                          ? out_.load(word_row, out_.offset(activation, word_offset(argument_words(callee) + i)))
                          : constant(word_row, 0);
    write_result(op, i, {Shape::varying(), {word}});
  }
}

void Emitter::emit_return(const ir::Op& op) {
  for (std::size_t i = 0; i < op.sources.size(); ++i) {
    const Term word = in_activation(word_offset(argument_words(routine_) + i));
    out_.store(out_.select(registers_.lanes_of(active_), registers_.read_row(op.sources[i]), out_.load(word_row, word)),
               word);
  }
  remove_lanes(active_);
}

}  // namespace warpemu::emulator::jit
