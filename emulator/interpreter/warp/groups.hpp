// A warp's lanes as groups at different places.
#pragma once

#include <cstdint>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

[[nodiscard]] inline const Step& step_of(const Warp& warp, const Group& group) {
  return warp.frames[group.frame].routine->steps[group.pc];
}

[[nodiscard]] inline Registers registers_of(const Context& context, const Group& group) {
  return {context, context.warp->frames[group.frame]};
}

[[nodiscard]] inline WarpEvent event_of(const Context& context, const Group& group) {
  const Warp& warp = *context.warp;
  const ir::Op& op = *step_of(warp, group).op;
  const Site site{warp.frames[group.frame].routine->function->source, op.origin};
  return {*context.launch, *context.block, warp, site, group.lanes, context, &op};
}

/// Makes `lanes` of a group, which need not be all, a group of their own at the same place, and returns it.
/// References to groups do not survive this.
inline Group& detach(Warp& warp, Group& group, LaneMask lanes) {
  if (lanes == group.lanes) return group;
  group.lanes &= ~lanes;
  group.parks = 0;
  const Group detached{group.frame, group.pc, lanes, group.wait};
  return warp.groups.emplace_back(detached);
}

inline void go_on(Group& group) {
  ++group.pc;
  group.wait = Wait::none;
}

// The steps that handlers defer. Each takes a group whose lanes all run the step. Where lanes can differ in where they
// go, those like the first move and are returned, and the others stay at the step.
Group& call_function(Context& context, Group& whole);
void return_from_function(Context& context, Group& group);
void exit_threads(Context& context, Group& group);
Group& branch_by_table(Context& context, Group& whole);

/// Makes a frame for a call by a group at its step, and returns its index. The group stays where it is.
std::uint32_t open_frame(Context& context, const Routine& callee, const Group& caller);

/// Takes lanes that are in no group out of a warp of `context.block`, and sees to all that follows if they were its
/// last.
void end_threads(Context& context, Warp& warp, LaneMask lanes);

/// Lets every exchange happen whose members have all arrived.
void hold_meetings(Context& context);

/// Has the warp arrive at a barrier, if all its lanes wait at one.
void arrive_if_whole(Context& context);
/// After a warp of the block has exited.
void complete_due_barriers(Context& context);

}  // namespace warpemu::emulator
