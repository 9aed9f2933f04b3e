// Divergence and forward progress inside a warp.
//
// The group in the deepest call, and there the one with the lowest pc, runs first, and groups that meet merge. Blocks
// are ordered so that this reconverges early. A group that seems to wait is parked, so that the others can release it.
#include "emulator/interpreter/warp/warp.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "emulator/interpreter/warp/groups.hpp"
#include "emulator/lowering/announcements.hpp"

namespace warpemu::emulator {
namespace {

using Reason = Pause::Reason;

/// After this many parks with the same lanes, a group no longer wakes at every change that others make.
constexpr std::uint8_t most_eager_parks = 8;
/// The safety net for waits that show no repeat: how long a group may keep others from running, when it polls and
/// when it does not. Letting them past costs their reconvergence, so the second is long.
constexpr std::int64_t polling_patience = 1 << 14;
constexpr std::int64_t working_patience = 1 << 25;

struct Choice {
  /// Null when no group is ready.
  Group* group = nullptr;
  /// The lowest pc ahead of it at which another is ready.
  std::uint32_t meeting_pc = std::numeric_limits<std::uint32_t>::max();
};

void merge_groups_that_met(Warp& warp) {
  std::vector<Group>& groups = warp.groups;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].wait != Wait::none) continue;
    for (std::size_t j = groups.size() - 1; j > i; --j) {
      if (groups[j].pc != groups[i].pc || groups[j].frame != groups[i].frame || groups[j].wait != Wait::none) continue;
      groups[i].lanes |= groups[j].lanes;
      groups[i].parks = 0;
      groups[j] = groups.back();
      groups.pop_back();
    }
  }
}

Choice choose_among_several(Warp& warp) {
  merge_groups_that_met(warp);
  const auto rank = [&](const Group& group) {
    return std::tuple(~warp.frames[group.frame].depth, group.frame, group.pc);
  };
  Choice choice;
  for (Group& group : warp.groups) {
    if (group.wait == Wait::none && (choice.group == nullptr || rank(group) < rank(*choice.group)))
      choice.group = &group;
  }
  for (const Group& group : warp.groups) {
    if (group.wait == Wait::none && group.frame == choice.group->frame && &group != choice.group) {
      choice.meeting_pc = std::min(choice.meeting_pc, group.pc);
    }
  }
  return choice;
}

class WarpRunner {
 public:
  WarpRunner(Context& context, const Slice& slice) : context_(context), warp_(*context.warp), slice_(slice) {}

  SliceEnd run() {
    context_.signs = {};
    context_.budget = slice_.steps;
    context_.withheld = 0;
    if (warp_.groups.empty()) warp_.groups.push_back({.lanes = warp_.live});
    wake_parked(std::numeric_limits<std::uint8_t>::max());
    for (;;) {
      Choice choice{&warp_.groups.front()};
      if (warp_.groups.size() > 1) choice = choose_among_several(warp_);
      if (choice.group == nullptr || choice.group->wait != Wait::none) return end_with_none_ready();
      if (!advance(*choice.group, choice.meeting_pc)) return SliceEnd::busy;
      if (warp_.live == 0) return SliceEnd::exited;
      if (warp_.is_blocked) return SliceEnd::blocked;
    }
  }

 private:
  SliceEnd end_with_none_ready() {
    warp_.is_blocked =
        std::ranges::none_of(warp_.groups, [](const Group& group) { return group.wait == Wait::parked; });
    return warp_.is_blocked ? SliceEnd::blocked : has_passed_over_work_ ? SliceEnd::busy : SliceEnd::polling;
  }

  void wake_parked(std::uint8_t most_parks) {
    for (Group& group : warp_.groups) {
      if (group.wait == Wait::parked && group.parks <= most_parks) group.wait = Wait::none;
    }
  }

  static void park(Group& group) {
    group.wait = Wait::parked;
    group.parks = std::min<std::uint8_t>(group.parks, most_eager_parks) + 1;
  }

  /// Runs a group until it pauses or meets another. This and the functions below say whether the slice goes on.
  bool advance(Group& group, std::uint32_t meeting_pc) {
    Frame& frame = warp_.frames[group.frame];
    context_.routine = frame.routine;
    const std::vector<Step>& steps = frame.routine->steps;
    std::uint64_t cut = std::uint64_t{group.pc} + slice_.reach;
    // No other warp comes between the announcement of an instruction and its work.
    while (cut < steps.size() && context_.executable().is_stepped && !announces_instruction(*steps[cut].op)) ++cut;
    const Step* const limit = steps.data() + std::min<std::uint64_t>({meeting_pc, cut, steps.size()});
    const Member member{frame.registers.data(), &warp_, group.lanes};
    Context& context = context_;
    const Step* step = &steps[group.pc];
    try {
      do {
        step = step->run(step, {&member, 1}, context);
      } while (step < limit);
    } catch (...) {
      group.pc = static_cast<std::uint32_t>(step - steps.data());
      throw;
    }
    if (step != Context::paused_mark()) {
      group.pc = static_cast<std::uint32_t>(step - steps.data());
      return group.pc < cut;
    }
    group.pc = static_cast<std::uint32_t>(context.paused.step - steps.data());
    return resume(group, context.paused);
  }

  bool resume(Group& group, const Pause& pause) {
    switch (pause.reason) {
      case Reason::split: return split(group, *pause.step, pause.lanes);
      case Reason::loop: return after_back_edge(group);
      case Reason::yield:
        context_.signs.released = false;
        wake_parked(most_eager_parks);
        return true;
      case Reason::retry: park(hold_back(group, pause.lanes)); return true;
      case Reason::defer: break;
    }
    return run_deferred(hold_back(group, pause.lanes), *pause.step->op);
  }

  /// Leaves `lanes` at the group's step, and sends the others on.
  Group& hold_back(Group& group, LaneMask lanes) {
    if (lanes == group.lanes) return group;
    const std::size_t index = static_cast<std::size_t>(&group - warp_.groups.data());
    Group& held = detach(warp_, group, lanes);
    ++warp_.groups[index].pc;
    return held;
  }

  bool split(Group& group, const Step& branch, LaneMask lanes) {
    Group& taken = hold_back(group, lanes);
    taken.pc = static_cast<std::uint32_t>(taken.pc + branch.immediate);
    return after_jump(taken, branch.immediate);
  }

  bool after_jump(Group& group, std::int64_t distance) {
    if (distance > 0) return true;
    context_.budget += distance - 1;
    return after_back_edge(group);
  }

  bool after_back_edge(Group& group) {
    if (!std::exchange(context_.signs.repeated, false)) return spend_budget(group);
    park(group);
    context_.budget += std::exchange(context_.withheld, 0);
    // Groups that keep waking each other must end the slice too, but not before those behind them have run.
    if (context_.budget <= 0) group.parks = most_eager_parks + 1;
    return true;
  }

  static bool is_ready(const Group& group) { return group.wait == Wait::none; }

  bool spend_budget(Group& group) {
    if (context_.budget + context_.withheld > 0) return true;
    const bool starves_others = std::ranges::count_if(warp_.groups, is_ready) > 1;
    warp_.starving_steps = starves_others ? warp_.starving_steps + slice_.steps : 0;
    if (warp_.starving_steps < (context_.signs.polled ? polling_patience : working_patience)) return false;
    warp_.starving_steps = 0;
    group.wait = Wait::parked;
    group.parks = most_eager_parks + 1;
    context_.budget = slice_.steps - context_.withheld;
    has_passed_over_work_ = true;
    return true;
  }

  bool run_deferred(Group& group, const ir::Op& op) {
    switch (op.code) {
      case ir::Code::barrier: {
        const std::uint64_t completed = context_.barriers_completed;
        group.wait = Wait::barrier;
        arrive_if_whole(context_);
        // The last to arrive waits for those that it has released, so that they can go on in lockstep.
        return context_.barriers_completed == completed || context_.block->live_warps == 1;
      }
      case ir::Code::exit: exit_threads(context_, group); return true;
      case ir::Code::ret: return_from_function(context_, group); return true;
      case ir::Code::call: return spend_budget(call_function(context_, group));
      case ir::Code::branch_table: {
        const std::int64_t from = group.pc;
        Group& moved = branch_by_table(context_, group);
        return after_jump(moved, moved.pc - from);
      }
      default:
        group.wait = Wait::members;
        hold_meetings(context_);
        return true;
    }
  }

  Context& context_;
  Warp& warp_;
  Slice slice_;
  /// A group was parked by the safety net, so it may be working.
  bool has_passed_over_work_ = false;
};

}  // namespace

SliceEnd run_warp(Context& context, const Slice& slice) {
  const SliceEnd end = WarpRunner(context, slice).run();
  context.budget += context.withheld;
  return end;
}

}  // namespace warpemu::emulator
