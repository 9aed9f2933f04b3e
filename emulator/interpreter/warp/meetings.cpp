// Lanes that name each other in a member mask wait for each other, wherever they are.
#include <algorithm>
#include <vector>

#include "emulator/interpreter/handlers.hpp"
#include "emulator/interpreter/warp/groups.hpp"

namespace warpemu::emulator {
namespace {

bool can_meet(const ir::Op& a, const ir::Op& b) {
  return a.code == b.code && a.computation == b.computation && a.immediate == b.immediate &&
         a.sources.size() == b.sources.size() && a.results.size() == b.results.size();
}

/// The lanes of a group that wait with this member mask.
LaneMask lanes_with_mask(const Context& context, const Group& group, LaneMask mask) {
  const auto* masks = registers_of(context, group).row<LaneMask>(step_of(*context.warp, group).op->sources.back());
  LaneMask alike = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) alike |= LaneMask{masks[lane] == mask} << lane;
  return alike & group.lanes;
}

/// An effect runs in one frame, so the warp must be whole at one place. It then runs its step again.
void gather_for_effect(Warp& warp, const Group& first) {
  const auto is_here = [&](const Group& group) {
    return group.wait == Wait::members && group.frame == first.frame && group.pc == first.pc;
  };
  if (!std::ranges::all_of(warp.groups, is_here)) return;
  warp.groups = {Group{first.frame, first.pc, warp.live}};
}

/// Returns the lanes that wait with this mask at such an operation, whether or not they could meet.
LaneMask try_to_meet(Context& context, const ir::Op& op, LaneMask mask) {
  Warp& warp = *context.warp;
  LaneMask present = 0;
  for (const Group& group : warp.groups) {
    if (group.wait == Wait::members && can_meet(op, *step_of(warp, group).op)) {
      present |= lanes_with_mask(context, group, mask);
    }
  }
  if ((mask & warp.live & ~present) != 0) return present;

  std::vector<Party> parties;
  Group first;
  for (std::size_t i = 0, count = warp.groups.size(); i < count; ++i) {
    const LaneMask lanes = warp.groups[i].lanes & present;
    if (lanes == 0) continue;
    Group& group = detach(warp, warp.groups[i], lanes);
    parties.push_back({step_of(warp, group).op, registers_of(context, group), lanes});
    if (parties.size() == 1) first = {group.frame, group.pc, present};
    go_on(group);
  }
  if (context.observer != nullptr) context.observer->on_exchange(event_of(context, first), parties);
  run_exchange(parties, context);
  return present;
}

}  // namespace

void hold_meetings(Context& context) {
  Warp& warp = *context.warp;
  LaneMask tried = 0;
  for (std::size_t i = 0; i < warp.groups.size(); ++i) {
    while (warp.groups[i].wait == Wait::members && (warp.groups[i].lanes & ~tried) != 0) {
      const Group group = warp.groups[i];
      const ir::Op& op = *step_of(warp, group).op;
      if (op.code == ir::Code::effect) {
        gather_for_effect(warp, group);
        break;
      }
      const std::uint64_t mask = registers_of(context, group).get(op.sources.back(), first_lane(group.lanes & ~tried));
      tried |= try_to_meet(context, op, static_cast<LaneMask>(mask));
    }
  }
}

}  // namespace warpemu::emulator
