#include "emulator/interpreter/lockstep.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "emulator/interpreter/handlers.hpp"
#include "emulator/interpreter/warp/groups.hpp"

namespace warpemu::emulator {
namespace {

/// A bit for each warp of a block.
using WarpMask = std::uint32_t;

/// The lanes of all warps that wait at one step.
struct Position {
  explicit Position(const Step* at) : step(at) {}

  void add(std::uint32_t warp, LaneMask more) {
    lanes[warp] = (warps >> warp & 1) != 0 ? lanes[warp] | more : more;
    warps |= 1U << warp;
  }

  const Step* step;
  WarpMask warps = 0;
  /// Only those of `warps` mean anything.
  std::array<LaneMask, most_warps_per_block> lanes;
};

bool can_join(const Warp& warp) {
  return warp.live != 0 && std::ranges::all_of(warp.groups, [](const Group& group) {
           return group.wait == Wait::none && group.frame == 0;
         });
}

/// While it runs, the warps that have joined have no groups.
class Lockstep {
 public:
  Lockstep(Context& context, std::vector<Position>& ahead)
      : context_(context), block_(*context.block), routine_(context.executable().routines.front()), ahead_(ahead) {}

  LockstepEnd run(std::int64_t most_steps) {
    if (!gather()) return {};
    context_.routine = &routine_;
    try {
      while (steps_ < most_steps && advance()) {
      }
    } catch (...) {
      // The warps before the one that has faulted are past the step.
      const Warp* const culprit = context_.warp;
      Position& next = position_at(step_ + (step_->op->guard ? 2 : 1));
      part_with(
          [&](const Member& member) {
            return member.warp < culprit && step_->pace <= Pace::whole_warps ? member.lanes : 0;
          },
          [&](const Warp& warp, LaneMask lanes) { next.add(warp.index, lanes); });
      disband();
      throw;
    }
    const bool is_together = steps_ >= most_steps && ahead_.empty() && count_ == block_.live_warps;
    disband();
    return {steps_, is_together};
  }

 private:
  [[nodiscard]] Members members() const { return {members_.data(), count_}; }

  bool gather() {
    WarpMask joining = 0;
    for (const Warp& warp : block_.warps) joining |= WarpMask{can_join(warp)} << warp.index;
    if (std::has_single_bit(joining) || joining == 0) return false;
    ahead_.clear();
    for (const unsigned index : EachLane(joining)) {
      Warp& warp = block_.warps[index];
      if (warp.groups.empty()) position_at(routine_.steps.data()).add(index, warp.live);
      for (const Group& group : warp.groups) position_at(&routine_.steps[group.pc]).add(index, group.lanes);
      warp.groups.clear();
    }
    take_lowest();
    return true;
  }

  void disband() {
    if (count_ != 0) set_aside();
    for (const Position& position : ahead_) {
      const auto pc = static_cast<std::uint32_t>(position.step - routine_.steps.data());
      for (const unsigned index : EachLane(position.warps)) {
        block_.warps[index].groups.push_back({.pc = pc, .lanes = position.lanes[index]});
      }
    }
  }

  Position& position_at(const Step* step) {
    auto place = ahead_.end();
    while (place != ahead_.begin() && place[-1].step < step) --place;
    return place != ahead_.begin() && place[-1].step == step ? place[-1] : *ahead_.emplace(place, step);
  }

  void set_aside() {
    Position& position = position_at(step_);
    for (const Member& member : members()) position.add(member.warp->index, member.lanes);
    count_ = 0;
  }

  void take_lowest() {
    const Position& lowest = ahead_.back();
    step_ = lowest.step;
    Member* member = members_.data();
    for (const unsigned index : EachLane(lowest.warps)) {
      Warp& warp = block_.warps[index];
      *member++ = {warp.frames.front().registers.data(), &warp, lowest.lanes[index]};
    }
    count_ = static_cast<std::size_t>(member - members_.data());
    ahead_.pop_back();
  }

  /// Runs up to the next branch or meeting, and that too. Says whether the warps can go on together.
  bool advance() {
    const Step* const meeting = ahead_.empty() ? Context::paused_mark() : ahead_.back().step;
    const Step* const first = step_;
    for (const Members all = members(); step_ < meeting && step_->pace == Pace::together;) run_step(all);
    steps_ += (step_ - first + 1) * static_cast<std::int64_t>(count_);
    if (step_ >= meeting) {
      set_aside();
      take_lowest();
      return true;
    }
    switch (step_->pace) {
      case Pace::jump: step_ += step_->immediate; return true;
      case Pace::branch: branch(0); return true;
      case Pace::inverted_branch: branch(all_lanes); return true;
      case Pace::exit:
      case Pace::guarded_exit: return exit();
      case Pace::whole_warps:
        if (!has_whole_warps() || has_lanes_that_must_wait()) return false;
        run_step(members());
        return true;
      case Pace::barrier:
        if (!has_whole_block()) return false;
        if (context_.observer != nullptr) announce_barrier();
        ++step_;
        ++context_.barriers_completed;
        return true;
      default: return false;
    }
  }

  void run_step(Members all) { step_ = step_->run(step_, all, context_); }

  [[nodiscard]] bool has_whole_warps() const {
    return ahead_.empty() ||
           std::ranges::all_of(members(), [](const Member& member) { return member.lanes == member.warp->live; });
  }

  /// Even in a whole warp, a lane's mask may name one that is here for an exchange of its own.
  [[nodiscard]] bool has_lanes_that_must_wait() const {
    const ir::Value mask = step_->op->sources.back();
    if (context_.executable().program.literal_of(mask)) return false;
    const std::int32_t place = context_.executable().place_of(routine_, mask);
    return std::ranges::any_of(members(), [&](const Member& member) {
      return lacks_members(context_.at<std::uint32_t>(member.frame, place), member.lanes, *member.warp);
    });
  }

  /// A warp that has arrived at a barrier without waiting would count twice.
  [[nodiscard]] bool has_whole_block() const {
    return ahead_.empty() && count_ == block_.live_warps && block_.barriers[barrier_number()].arrived == 0;
  }

  [[nodiscard]] std::uint32_t barrier_number() const {
    return *context_.at<std::uint32_t>(members_[0].frame, step_->sources[0]);
  }

  void announce_barrier() {
    WarpMask warps = 0;
    for (const Member& member : members()) {
      context_.warp = member.warp;
      context_.observer->on_barrier_arrival(context_.event(*step_->op, member.lanes), barrier_number(), true);
      warps |= 1U << member.warp->index;
    }
    context_.observer->on_barrier(*context_.launch, block_, barrier_number(), warps);
  }

  /// Takes from each member the lanes that `leaving` gives for it, and hands them to `receive`.
  template <class Leaving, class Receiver>
  void part_with(const Leaving& leaving, const Receiver& receive) {
    std::size_t kept = 0;
    for (const Member& member : members()) {
      const LaneMask lanes = leaving(member);
      if (lanes != 0) receive(*member.warp, lanes);
      const Member rest{member.frame, member.warp, member.lanes & ~lanes};
      members_[kept] = rest;
      kept += rest.lanes != 0 ? 1 : 0;
    }
    count_ = kept;
  }

  void branch(LaneMask inversion) {
    const Operands operands(*step_, context_);
    const auto passing = [&](const Member& member) {
      return member.lanes & (*operands.source<LaneMask>(0, member) ^ inversion);
    };
    LaneMask any_taken = 0;
    LaneMask any_left = 0;
    for (const Member& member : members()) {
      any_taken |= passing(member);
      any_left |= passing(member) ^ member.lanes;
    }
    const Step* const target = step_ + step_->immediate;
    const Step* const next = step_ + 1;
    step_ = any_taken == 0 ? next : any_left == 0 ? target : std::min(target, next);
    if (any_taken == 0 || any_left == 0 || target == next) return;
    if (target < next) inversion = ~inversion;
    Position& later = position_at(std::max(target, next));
    part_with(passing, [&](const Warp& warp, LaneMask lanes) { later.add(warp.index, lanes); });
  }

  bool exit() {
    const bool is_guarded = step_->pace == Pace::guarded_exit;
    const auto leaving = [&](const Member& member) {
      if (!is_guarded) return member.lanes;
      return member.lanes &
             (*context_.at<LaneMask>(member.frame, step_->sources[0]) ^ static_cast<LaneMask>(step_->immediate));
    };
    part_with(leaving, [&](Warp& warp, LaneMask lanes) { end_threads(context_, warp, lanes); });
    if (count_ != 0) step_ += 2;
    if (count_ == 0 && !ahead_.empty()) take_lowest();
    return count_ != 0;
  }

  Context& context_;
  Block& block_;
  const Routine& routine_;
  /// The lanes that are not running, the highest step first.
  std::vector<Position>& ahead_;
  const Step* step_ = nullptr;
  std::array<Member, most_warps_per_block> members_;
  std::size_t count_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

LockstepEnd run_in_lockstep(Context& context, std::int64_t most_steps) {
  thread_local std::vector<Position> ahead;
  return Lockstep(context, ahead).run(most_steps);
}

}  // namespace warpemu::emulator
