// A block's barriers. A warp arrives as a whole, once each of its lanes waits at some instruction with that number.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "emulator/interpreter/warp/groups.hpp"

namespace warpemu::emulator {
namespace {

using ir::BarrierMode;

BarrierMode mode_of(const Step& step) { return static_cast<BarrierMode>(step.immediate); }

const std::uint32_t* source_of(const Context& context, const Group& group, std::size_t index) {
  Frame& frame = context.warp->frames[group.frame];
  return context.at<std::uint32_t>(frame.registers.data(), frame.routine->steps[group.pc].sources[index]);
}

std::uint32_t operand_of(const Context& context, const Group& group, std::size_t index) {
  return source_of(context, group, index)[first_lane(group.lanes)];
}

void give_reduction(const Context& context, Warp& warp, const Group& group, const Barrier& barrier) {
  const Step& step = step_of(warp, group);
  isa::Row row;
  row.fill(mode_of(step) == BarrierMode::count ? barrier.ayes
           : mode_of(step) == BarrierMode::all ? barrier.ayes == barrier.votes
                                               : barrier.ayes != 0);
  Registers(context, warp.frames[group.frame]).write(step.op->results[0], row, group.lanes);
}

void complete_if_due(Context& context, unsigned number) {
  Block& block = *context.block;
  Barrier& barrier = block.barriers[number];
  const std::uint32_t expected = barrier.expected != 0 ? barrier.expected : block.live_warps * warp_size;
  if (barrier.arrived < expected) return;
  if (context.observer != nullptr) context.observer->on_barrier(*context.launch, block, number, barrier.warps);
  for (const unsigned index : EachLane(barrier.waiting_warps)) {
    Warp& warp = block.warps[index];
    warp.is_blocked = false;
    for (Group& group : warp.groups) {
      if (mode_of(step_of(warp, group)) >= BarrierMode::count) give_reduction(context, warp, group, barrier);
      go_on(group);
    }
  }
  barrier = {};
  ++context.barriers_completed;
}

}  // namespace

void arrive_if_whole(Context& context) {
  Warp& warp = *context.warp;
  if (!std::ranges::all_of(warp.groups, [](const Group& group) { return group.wait == Wait::barrier; })) return;
  const Group& first = warp.groups.front();
  const std::uint32_t number = operand_of(context, first, 0);
  const std::uint32_t count = operand_of(context, first, 1);
  if (number >= barriers_per_block || count % warp_size != 0) {
    throw Trap(
        FaultKind::illegal_instruction, first_lane(first.lanes),
        number >= barriers_per_block
            ? fmt::format("barrier {} does not exist: a block has barriers 0 to {}", number, barriers_per_block - 1)
            : fmt::format("a barrier's thread count must be a multiple of {}, not {}", warp_size, count));
  }
  // Lanes at different barriers can never arrive. The cluster reports that when nothing else can run.
  warp.is_blocked = true;
  for (std::size_t i = 1; i < warp.groups.size(); ++i) {
    if (operand_of(context, warp.groups[i], 0) != number) return;
  }

  Barrier& barrier = context.block->barriers[number];
  bool waits = false;
  for (const Group& group : warp.groups) {
    const BarrierMode mode = mode_of(step_of(warp, group));
    waits |= mode != BarrierMode::arrive;
    if (context.observer != nullptr) {
      context.observer->on_barrier_arrival(event_of(context, group), number, mode != BarrierMode::arrive);
    }
    if (mode < BarrierMode::count) continue;
    barrier.votes += static_cast<std::uint32_t>(std::popcount(group.lanes));
    barrier.ayes += static_cast<std::uint32_t>(std::popcount(group.lanes & *source_of(context, group, 2)));
  }
  barrier.expected = count;
  barrier.arrived += warp_size;
  barrier.warps |= 1U << warp.index;
  if (waits) {
    barrier.waiting_warps |= 1U << warp.index;
  } else {
    warp.is_blocked = false;
    std::ranges::for_each(warp.groups, go_on);
  }
  context.block->used_barriers |= 1U << number;
  complete_if_due(context, number);
}

void complete_due_barriers(Context& context) {
  for (const unsigned number : EachLane(context.block->used_barriers)) {
    if (context.block->barriers[number].arrived != 0) complete_if_due(context, number);
  }
}

}  // namespace warpemu::emulator
