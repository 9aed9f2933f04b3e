// What the threads of one block know to have happened before what they do next.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/observers/ordering.hpp"
#include "emulator/observers/sanitizer/races/history.hpp"
#include "emulator/observers/sanitizer/races/stamp.hpp"

namespace warpemu::emulator::races {

/// Some lanes of a warp.
struct Threads {
  unsigned warp;
  LaneMask lanes;
  /// They are all of its lanes that are left.
  bool is_whole;
};

/// By `Scope`, what a strong write would release to the threads of that scope.
using Fenced = std::array<Knowledge, 4>;

/// Barriers of a whole block or warp only move a horizon, which is one number. `Knowledge` is for all else, and is kept
/// at the widest level that has it: a thread knows what its lane, its warp and its block do.
class Clocks {
 public:
  void start(History& history, const Actor& actor, const Knowledge& known, std::size_t warps);

  [[nodiscard]] const Actor& actor() const { return era_.actor; }
  [[nodiscard]] bool owns(Moment moment) const {
    return era_.holds(moment) || (moment >= actor().id && moment < era_.begin && owned_earlier(moment));
  }
  /// The block's accesses before this moment are ordered before all that it does now. The second is for a warp's own.
  [[nodiscard]] Moment horizon() const { return horizon_; }
  [[nodiscard]] Moment horizon(unsigned warp) const { return std::max(horizon_, warps_[warp].horizon); }
  [[nodiscard]] const Fenced& fenced(unsigned warp) const { return warps_[warp].fenced; }

  /// The moment of an access that the warp makes now.
  [[nodiscard]] Moment touch(unsigned warp) {
    warps_[warp].has_touched = true;
    return warps_[warp].now;
  }
  /// The moment of a copy that lands now, and what its mbarrier then releases.
  [[nodiscard]] Moment deliver() { return next_moment(); }
  [[nodiscard]] Knowledge deliveries(unsigned barrier) const;

  /// Whether an access by `other`, which may be this block, is ordered before what a thread does now.
  [[nodiscard]] bool is_after(Stamp earlier, const Actor& other, bool is_delivery, unsigned warp, unsigned lane) const;

  /// All that the threads have done and know.
  [[nodiscard]] Knowledge release(const Threads& threads);
  void acquire(const Threads& threads, const Knowledge& knowledge);
  /// All that any thread has acquired.
  [[nodiscard]] Knowledge all_known() const;

  /// Loads before a block's barrier have their values, so a signal orders them without a fence. This gives those of the
  /// block and of all that it has heard from, which are kept for the block as a whole.
  [[nodiscard]] Knowledge finished_loads() const;
  void hear_of_finished_loads(const Knowledge& loads) { finished_loads_.learn(loads); }

  void fence(const Threads& threads, Scope scope);
  /// A fence before a barrier serves a strong write after it by another warp, as it does on a GPU.
  void share_fences(std::uint32_t warps);
  void synchronise_block();
  void synchronise(const Threads& threads);
  /// A shuffle or a vote does not order the lanes' stores. But loads before it have their values, which later stores
  /// cannot change, and what one lane has acquired it passes on, as when it waits for a flag on behalf of its warp.
  void exchange(const Threads& threads);
  /// For `wgmma`: marks what the warp has read so far, and has a warp learn that of its group's.
  void note_collective(unsigned warp) { warps_[warp].collectives_horizon = advance(warp); }
  void await_collectives(const Threads& threads);

 private:
  using LaneMoments = std::array<Moment, warp_size>;

  struct WarpClocks {
    Moment now = 0;
    bool has_touched = false;
    Moment horizon = 0;
    Moment loads_horizon = 0;
    Moment collectives_horizon = 0;
    Knowledge known;
    Fenced fenced;
    /// The lanes that have an entry in `lane_known`, and in `lane_horizons`.
    LaneMask informed = 0;
    LaneMask tiled = 0;
    std::vector<Knowledge> lane_known;
    /// For each lane, the horizon of each other, after barriers of a part of the warp.
    std::vector<LaneMoments> lane_horizons;
  };

  [[nodiscard]] bool owned_earlier(Moment moment) const;
  Moment next_moment();
  /// Gives a moment after all the warp's accesses so far, and not after any to come.
  Moment advance(unsigned warp);
  /// The horizon of each lane of the warp, as `lanes` know it between them when they meet at `now`.
  static LaneMoments joint_horizons(const WarpClocks& warp, LaneMask lanes, Moment now);
  static Knowledge take_lane_knowledge(WarpClocks& warp, LaneMask lanes);
  void pool_knowledge(const Threads& threads);

  History* history_ = nullptr;
  Era era_;
  std::vector<Era> earlier_eras_;
  Moment latest_ = 0;
  Moment horizon_ = 0;
  Knowledge known_;
  Knowledge finished_loads_;
  std::vector<WarpClocks> warps_;
  bool has_new_fences_ = false;
};

}  // namespace warpemu::emulator::races
