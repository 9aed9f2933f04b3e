// Calls, returns, exits and jumps through a table.
#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "emulator/interpreter/handlers.hpp"
#include "emulator/interpreter/transfers/landing.hpp"
#include "emulator/interpreter/warp/groups.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

/// A call takes at least 16 bytes of a GPU's stack.
constexpr std::uint32_t deepest_call = max_stack_bytes / 16;
/// Registers are not on the stack here, so endless recursion needs a limit of its own.
constexpr std::size_t most_call_bytes = std::size_t{256} << 20;

/// A vacant frame keeps its memory for the next call, unless that would add up over the levels of a recursion.
constexpr std::uint32_t shallow_frames = 64;
constexpr std::size_t small_frame_bytes = 4096;

std::size_t host_bytes(const Routine& routine) { return sizeof(Frame) + routine.layout.bytes; }

LaneMask lanes_with_same(const Registers& registers, ir::Value value, LaneMask lanes) {
  const std::uint64_t first = registers.get(value, first_lane(lanes));
  LaneMask alike = 0;
  for (const unsigned lane : EachLane(lanes)) alike |= registers.get(value, lane) == first ? lane_bit(lane) : 0;
  return alike;
}

void pass_words(const Context& context, const Registers& from, std::span<const ir::Value> words, const Registers& to,
                std::span<const ir::Value> targets, LaneMask lanes) {
  for (std::size_t i = 0; i < std::min(words.size(), targets.size()); ++i) {
    context.executable().cpu->copy_words(to.row<std::uint32_t>(targets[i]), from.row<std::uint32_t>(words[i]), lanes);
  }
}

const Routine& find_callee(const Context& context, const ir::Op& call, std::uint64_t address, unsigned lane) {
  const auto found = context.executable().routine_at_address.find(address);
  if (found == context.executable().routine_at_address.end()) {
    throw Trap(FaultKind::illegal_instruction, lane,
               fmt::format("call to address {:#x}, which is no device function of this module", address));
  }
  const Routine& callee = *found->second;
  if (callee.enter->results.size() > call.sources.size() - 1) {
    throw Trap(FaultKind::illegal_instruction, lane,
               fmt::format("call to '{}' with {} bytes of arguments, but it takes {}", callee.function->source->name,
                           4 * (call.sources.size() - 1), 4 * callee.enter->results.size()));
  }
  return callee;
}

void leave_frame(Context& context, std::uint32_t index, LaneMask lanes) {
  Frame& frame = context.warp->frames[index];
  frame.lanes &= ~lanes;
  if (frame.lanes != 0) return;
  context.cluster->call_bytes -= host_bytes(*frame.routine);
  context.warp->vacant_frames.push_back(index);
  if (index >= shallow_frames && frame.registers.size() > small_frame_bytes) frame.registers = {};
}

}  // namespace

std::uint32_t open_frame(Context& context, const Routine& callee, const Group& caller) {
  Warp& warp = *context.warp;
  const std::uint32_t depth = warp.frames[caller.frame].depth + 1;
  context.cluster->call_bytes += host_bytes(callee);
  if (depth > deepest_call || context.cluster->call_bytes > most_call_bytes) {
    throw Trap(FaultKind::stack_overflow, first_lane(caller.lanes),
               fmt::format("stack overflow: calls are nested {} deep", depth));
  }
  if (warp.vacant_frames.empty()) {
    warp.frames.emplace_back();
    warp.vacant_frames.push_back(static_cast<std::uint32_t>(warp.frames.size() - 1));
  }
  const std::uint32_t index = warp.vacant_frames.back();
  warp.vacant_frames.pop_back();
  Frame& frame = warp.frames[index];
  frame.routine = &callee;
  frame.registers.grow_to(callee.layout.bytes);
  frame.caller = caller.frame;
  frame.call_pc = caller.pc;
  frame.depth = depth;
  frame.lanes = caller.lanes;
  frame.stack_tops_on_entry = warp.stacks.tops;
  return index;
}

Group& call_function(Context& context, Group& whole) {
  Warp& warp = *context.warp;
  const ir::Op& call = *step_of(warp, whole).op;
  const ir::Value target = call.sources[0];
  const bool is_direct = call.origin->operands[1].kind == isa::Operand::Kind::function;
  Group& group =
      is_direct ? whole : detach(warp, whole, lanes_with_same(registers_of(context, whole), target, whole.lanes));
  const unsigned lane = first_lane(group.lanes);
  const Routine& callee = find_callee(context, call, registers_of(context, group).get(target, lane), lane);
  const std::uint32_t frame = open_frame(context, callee, group);
  pass_words(context, registers_of(context, group), std::span(call.sources).subspan(1),
             Registers(context, warp.frames[frame]), callee.enter->results, all_lanes);
  if (context.observer != nullptr) context.observer->on_call(event_of(context, group), frame);
  group.frame = frame;
  group.pc = 0;
  context.budget -= static_cast<std::int64_t>(callee.steps.size());
  return group;
}

void return_from_function(Context& context, Group& group) {
  Warp& warp = *context.warp;
  Frame& frame = warp.frames[group.frame];
  Frame& caller = warp.frames[frame.caller];
  if (context.observer != nullptr) context.observer->on_return(event_of(context, group), group.frame);
  pass_words(context, Registers(context, frame), step_of(warp, group).op->sources, Registers(context, caller),
             caller.routine->steps[frame.call_pc].op->results, group.lanes);
  for (const unsigned lane : EachLane(group.lanes)) warp.stacks.tops[lane] = frame.stack_tops_on_entry[lane];
  leave_frame(context, group.frame, group.lanes);
  group.frame = frame.caller;
  group.pc = frame.call_pc + 1;
}

void end_threads(Context& context, Warp& warp, LaneMask lanes) {
  if (context.observer != nullptr) {
    context.observer->on_exit(
        {*context.launch, *context.block, warp, {&context.executable().kernel()}, lanes, context});
  }
  warp.live &= ~lanes;
  if (warp.live != 0) return;
  context.warp = &warp;
  if (!warp.transfers.copies.empty() || !warp.transfers.stores.empty()) land_leftovers(context);
  Cluster& cluster = *context.cluster;
  if (warp.stacks.stride != 0) cluster.spare_stacks.push_back(std::exchange(warp.stacks, {}).bytes);
  // A few frames are worth keeping for the next block's calls, but not those of a deep recursion.
  constexpr std::size_t frames_kept = 16;
  if (warp.frames.size() > frames_kept) {
    warp.frames.resize(1);
    warp.vacant_frames.clear();
  }
  Block& block = *context.block;
  if (--block.live_warps != 0) {
    if (block.used_barriers != 0) complete_due_barriers(context);
    return;
  }
  --cluster.live_blocks;
  block.brood.reset();
  if (context.observer != nullptr) context.observer->on_block_end(*context.launch, block);
}

void exit_threads(Context& context, Group& group) {
  Warp& warp = *context.warp;
  for (std::uint32_t frame = group.frame; frame != 0; frame = warp.frames[frame].caller) {
    leave_frame(context, frame, group.lanes);
  }
  const LaneMask lanes = group.lanes;
  warp.groups.erase(warp.groups.begin() + (&group - warp.groups.data()));
  end_threads(context, warp, lanes);
  if (warp.live == 0) return;
  hold_meetings(context);
  arrive_if_whole(context);
}

Group& branch_by_table(Context& context, Group& whole) {
  Warp& warp = *context.warp;
  const Step& step = step_of(warp, whole);
  const Registers registers = registers_of(context, whole);
  Group& group = detach(warp, whole, lanes_with_same(registers, step.op->sources[0], whole.lanes));
  const unsigned lane = first_lane(group.lanes);
  const std::uint64_t index = registers.get(step.op->sources[0], lane);
  const Routine& routine = *context.routine;
  const std::vector<std::uint32_t>& targets =
      routine.function->blocks[static_cast<std::size_t>(step.immediate)].successors;
  if (index >= targets.size()) {
    throw Trap(FaultKind::illegal_instruction, lane,
               fmt::format("branch to target {} of a list that has {}", index, targets.size()));
  }
  group.pc = routine.block_starts[targets[index]];
  return group;
}

}  // namespace warpemu::emulator
