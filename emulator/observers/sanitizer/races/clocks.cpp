#include "emulator/observers/sanitizer/races/clocks.hpp"

#include <algorithm>
#include <utility>

namespace warpemu::emulator::races {
namespace {

constexpr Moment first_era_size = 16;
constexpr Moment largest_era_size = 1 << 20;
constexpr unsigned warps_per_group = 4;

/// What of an actor a subject stands for.
enum class Part : std::uint8_t { whole, warp, loads_of_warp, thread, deliveries };

Knowledge::Subject subject(const Actor& actor, Part part, unsigned index = 0) {
  constexpr unsigned part_bits = 3;
  return (actor.id << part_bits | static_cast<unsigned>(part)) << Stamp::thread_bits | index;
}

}  // namespace

void Clocks::start(History& history, const Actor& actor, const Knowledge& known, std::size_t warps) {
  history_ = &history;
  era_ = history.claim(actor, first_era_size);
  earlier_eras_.clear();
  latest_ = horizon_ = era_.begin;
  known_ = known;
  finished_loads_ = {};
  has_new_fences_ = false;
  warps_.resize(warps);
  // Older horizons can stay, since they lie before all of this block's moments.
  for (WarpClocks& warp : warps_) {
    warp.now = latest_;
    warp.has_touched = false;
    warp.known = {};
    if (!warp.fenced[static_cast<std::size_t>(Scope::block)].is_empty()) warp.fenced = {};
    warp.informed = warp.tiled = 0;
  }
}

bool Clocks::owned_earlier(Moment moment) const {
  const auto after = std::ranges::upper_bound(earlier_eras_, moment, {}, &Era::begin);
  return after != earlier_eras_.begin() && after[-1].holds(moment);
}

Moment Clocks::next_moment() {
  if (era_.holds(latest_ + 1)) return ++latest_;
  earlier_eras_.push_back(era_);
  era_ = history_->claim(actor(), std::min(2 * era_.size, largest_era_size));
  return latest_ = era_.begin;
}

Moment Clocks::advance(unsigned warp) {
  WarpClocks& clocks = warps_[warp];
  if (std::exchange(clocks.has_touched, false)) clocks.now = next_moment();
  return clocks.now;
}

Knowledge Clocks::deliveries(unsigned barrier) const {
  Knowledge knowledge;
  knowledge.learn(subject(actor(), Part::deliveries, barrier), latest_ + 1);
  return knowledge;
}

bool Clocks::is_after(Stamp earlier, const Actor& other, bool is_delivery, unsigned warp, unsigned lane) const {
  const Moment moment = earlier.moment();
  const WarpClocks& clocks = warps_[warp];
  const bool is_own = other.id == actor().id;
  if (is_own && moment < horizon_) return true;
  if (is_own && !is_delivery && earlier.warp() == warp &&
      (earlier.lane() == lane || moment < clocks.horizon || (!earlier.writes() && moment < clocks.loads_horizon) ||
       ((clocks.tiled & lane_bit(lane)) != 0 && moment < clocks.lane_horizons[lane][earlier.lane()]))) {
    return true;
  }
  if (!earlier.writes() && moment < finished_loads_.until(subject(other, Part::whole))) return true;
  const auto is_in = [&](const Knowledge& knowledge) {
    if (knowledge.is_empty()) return false;
    const auto has = [&](Part part, unsigned index) { return moment < knowledge.until(subject(other, part, index)); };
    if (!is_own && (has(Part::whole, 0) || other.activity->is_known_to(knowledge))) return true;
    if (is_delivery) return has(Part::deliveries, earlier.thread());
    return has(Part::warp, earlier.warp()) || has(Part::thread, earlier.thread()) ||
           (!earlier.writes() && has(Part::loads_of_warp, earlier.warp()));
  };
  return is_in(clocks.known) || ((clocks.informed & lane_bit(lane)) != 0 && is_in(clocks.lane_known[lane])) ||
         is_in(known_);
}

Clocks::LaneMoments Clocks::joint_horizons(const WarpClocks& warp, LaneMask lanes, Moment now) {
  LaneMoments horizons{};
  for (const unsigned lane : EachLane(lanes & warp.tiled)) {
    std::ranges::transform(horizons, warp.lane_horizons[lane], horizons.begin(), std::ranges::max);
  }
  for (const unsigned lane : EachLane(lanes)) horizons[lane] = now;
  return horizons;
}

Knowledge Clocks::release(const Threads& threads) {
  const Moment now = advance(threads.warp);
  const WarpClocks& clocks = warps_[threads.warp];
  Knowledge knowledge = clocks.known;
  for (const unsigned lane : EachLane(threads.lanes & clocks.informed)) knowledge.learn(clocks.lane_known[lane]);
  knowledge.learn(known_);
  const auto learn = [&](Part part, unsigned index, Moment until) {
    if (until > horizon_) knowledge.learn(subject(actor(), part, index), until);
  };
  if (horizon_ != actor().id) knowledge.learn(subject(actor(), Part::whole), horizon_);
  learn(Part::warp, threads.warp, threads.is_whole ? now : clocks.horizon);
  if (threads.is_whole) return knowledge;

  if (clocks.loads_horizon > clocks.horizon) learn(Part::loads_of_warp, threads.warp, clocks.loads_horizon);
  const LaneMoments horizons = joint_horizons(clocks, threads.lanes, now);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (horizons[lane] > clocks.horizon) learn(Part::thread, threads.warp * warp_size + lane, horizons[lane]);
  }
  return knowledge;
}

void Clocks::acquire(const Threads& threads, const Knowledge& knowledge) {
  if (knowledge.is_empty()) return;
  WarpClocks& clocks = warps_[threads.warp];
  if (threads.is_whole) return clocks.known.learn(knowledge);
  clocks.lane_known.resize(warp_size);
  // Neighbours have mostly learnt the same so far.
  Knowledge before;
  Knowledge after = knowledge;
  for (const unsigned lane : EachLane(threads.lanes)) {
    Knowledge& known = clocks.lane_known[lane];
    if ((clocks.informed & lane_bit(lane)) == 0) known = {};
    if (!known.is_same_as(before)) {
      after = before = known;
      after.learn(knowledge);
    }
    known = after;
  }
  clocks.informed |= threads.lanes;
}

Knowledge Clocks::all_known() const {
  Knowledge knowledge = known_;
  for (const WarpClocks& warp : warps_) {
    knowledge.learn(warp.known);
    for (const unsigned lane : EachLane(warp.informed)) knowledge.learn(warp.lane_known[lane]);
  }
  return knowledge;
}

Knowledge Clocks::finished_loads() const {
  Knowledge loads = finished_loads_;
  if (horizon_ != actor().id) loads.learn(subject(actor(), Part::whole), horizon_);
  return loads;
}

void Clocks::fence(const Threads& threads, Scope scope) {
  const Knowledge released = release(threads);
  Fenced& fenced = warps_[threads.warp].fenced;
  const Fenced before = fenced;
  for (std::size_t level = 1; level <= static_cast<std::size_t>(scope); ++level) {
    // Levels that are the same stay so, and are then published once.
    if (level > 1 && before[level].is_same_as(before[level - 1])) {
      fenced[level] = fenced[level - 1];
    } else {
      fenced[level].learn(released);
    }
  }
  has_new_fences_ = true;
}

void Clocks::share_fences(std::uint32_t warps) {
  if (!has_new_fences_) return;
  Fenced all;
  for (std::size_t level = 1; level < all.size(); ++level) {
    bool is_as_before = level > 1;
    for (const unsigned warp : EachLane(warps)) {
      is_as_before &= warps_[warp].fenced[level].is_same_as(warps_[warp].fenced[level - 1]);
    }
    if (is_as_before) all[level] = all[level - 1];
    for (const unsigned warp : EachLane(is_as_before ? 0 : warps)) all[level].learn(warps_[warp].fenced[level]);
  }
  for (const unsigned warp : EachLane(warps)) warps_[warp].fenced = all;
}

Knowledge Clocks::take_lane_knowledge(WarpClocks& warp, LaneMask lanes) {
  Knowledge knowledge;
  for (const unsigned lane : EachLane(lanes & warp.informed)) knowledge.learn(std::exchange(warp.lane_known[lane], {}));
  warp.informed &= ~lanes;
  return knowledge;
}

void Clocks::pool_knowledge(const Threads& threads) {
  WarpClocks& clocks = warps_[threads.warp];
  if ((clocks.informed & threads.lanes) != 0) acquire(threads, take_lane_knowledge(clocks, threads.lanes));
}

void Clocks::exchange(const Threads& threads) {
  warps_[threads.warp].loads_horizon = advance(threads.warp);
  pool_knowledge(threads);
}

void Clocks::synchronise_block() {
  share_fences(all_lanes >> (warp_size - warps_.size()));
  has_new_fences_ = false;
  horizon_ = next_moment();
  for (WarpClocks& warp : warps_) {
    warp.now = horizon_;
    warp.has_touched = false;
    warp.tiled = 0;
    if (!warp.known.is_empty()) known_.learn(std::exchange(warp.known, {}));
    if (warp.informed != 0) known_.learn(take_lane_knowledge(warp, all_lanes));
  }
}

void Clocks::synchronise(const Threads& threads) {
  const Moment now = advance(threads.warp);
  WarpClocks& clocks = warps_[threads.warp];
  pool_knowledge(threads);
  if (threads.is_whole) {
    clocks.horizon = now;
    clocks.tiled = 0;
    return;
  }
  clocks.lane_horizons.resize(warp_size);
  const LaneMoments horizons = joint_horizons(clocks, threads.lanes, now);
  for (const unsigned lane : EachLane(threads.lanes)) clocks.lane_horizons[lane] = horizons;
  clocks.tiled |= threads.lanes;
}

void Clocks::await_collectives(const Threads& threads) {
  Knowledge knowledge;
  const unsigned first = threads.warp / warps_per_group * warps_per_group;
  for (unsigned warp = first; warp < std::min<std::size_t>(first + warps_per_group, warps_.size()); ++warp) {
    knowledge.learn(subject(actor(), Part::loads_of_warp, warp), warps_[warp].collectives_horizon);
  }
  acquire(threads, knowledge);
}

}  // namespace warpemu::emulator::races
