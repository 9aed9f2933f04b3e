// Turns the machine's events into the order among accesses.
#include "emulator/observers/sanitizer/races/detector.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "emulator/interpreter/handlers.hpp"
#include "emulator/observers/position.hpp"
#include "emulator/observers/sanitizer/races/comparison.hpp"
#include "emulator/observers/sanitizer/races/flags.hpp"
#include "emulator/observers/sanitizer/races/shadow.hpp"

namespace warpemu::emulator {
namespace races {
namespace {

struct Start {
  const Activity* activity = nullptr;
  Knowledge known;
};

/// A transfer runs on the thread that has just started it.
struct RunningTransfer {
  Start start;
  /// Null until it copies.
  std::unique_ptr<ActorNotes> notes;
};

thread_local RunningTransfer running_transfer;

Threads threads_of(const WarpEvent& where) { return races::threads_of(where, where.lanes); }
Threads whole_warp(const Warp& warp) { return {warp.index, warp.live, true}; }

class Detector : public Checker {
 public:
  explicit Detector(Findings& findings) : Checker(findings), registry_{findings} {}

  [[nodiscard]] bool watches_order() const override { return true; }

  void on_access(const WarpEvent& where, const AccessEvent& access) override {
    if (access.space == isa::Space::local || access.space == isa::Space::param || where.lanes == 0) return;
    if (where.site.instruction == nullptr) return;
    ActorNotes& notes = notes_of(where.block);
    const NumberedSite site =
        registry_.sites.find(notes.sites, where, access.kind, access.mbarrier != AccessEvent::no_mbarrier);
    if (site.traits.is_collective) notes.clocks.synchronise(whole_warp(where.warp));
    check_access(registry_, where, access, site);
    if (site.traits.is_collective) {
      notes.clocks.synchronise(whole_warp(where.warp));
      notes.clocks.note_collective(where.warp.index);
    }
    if (access.kind != AccessKind::load && site.traits.ordering.scope != Scope::none && is_plain_operation(where)) {
      release_at(registry_, where, access, site.traits.ordering);
    }
  }

  void on_poll(const WarpEvent& where, const AccessEvent& access) override { acquire_from(where, access); }

  void on_exchange(const WarpEvent& where, std::span<const Party> parties) override {
    Clocks& clocks = notes_of(where.block).clocks;
    const bool is_barrier = where.op->computation == nullptr;
    if (!is_barrier) return clocks.exchange(threads_of(where));
    // Several parties have met because they have the same mask, but the lanes of one may differ.
    if (parties.size() > 1) return clocks.synchronise(threads_of(where));
    const auto* masks = parties.front().registers.row<LaneMask>(where.op->sources.back());
    for (LaneMask left = where.lanes; left != 0;) {
      const LaneMask members = (masks[first_lane(left)] & where.lanes) | lane_bit(first_lane(left));
      clocks.synchronise(races::threads_of(where, members));
      left &= ~members;
    }
  }

  void on_sync(const WarpEvent& where, const SyncEvent& sync) override {
    ActorNotes& notes = notes_of(where.block);
    ActorNotes& cluster = notes_of_cluster(where.block);
    Clocks& clocks = notes.clocks;
    const Threads threads = threads_of(where);
    const auto phase = [&]() -> Knowledge& {
      return notes_of(*sync.owner).mbarriers[sync.offset][sync.parity ? 1 : 0];
    };
    using enum SyncEvent::Kind;
    switch (sync.kind) {
      case fence:
        if (const Ordering ordering = ordering_of(*where.site.instruction); ordering.releases)
          clocks.fence(threads, ordering.scope);
        return;
      case cluster_arrival: return cluster.cluster_arrivals.learn(clocks.release(threads));
      case cluster_completion: cluster.cluster_departures = cluster.cluster_arrivals; return;
      case cluster_departure: return clocks.acquire(threads, cluster.cluster_departures);
      case mbarrier_arrival: return phase().learn(clocks.release(threads));
      case mbarrier_delivery:
        phase().learn(notes_of(*sync.owner).clocks.deliveries(mbarrier_tag(sync.offset)));
        // A store or a copy from another block also hands on what its thread has done.
        if (sync.owner != &where.block) phase().learn(clocks.release(threads));
        return;
      case mbarrier_departure: return clocks.acquire(threads, phase());
      case warp_group_wait: return clocks.await_collectives(threads);
      case children_wait:
        if (notes.offspring != nullptr) clocks.acquire(threads, registry_.history.when_done(*notes.offspring));
        return;
    }
  }

  void on_barrier_arrival(const WarpEvent& where, unsigned number, bool waits) override {
    if (waits) return;
    ActorNotes& notes = notes_of(where.block);
    notes.arrivals[number].learn(notes.clocks.release(threads_of(where)));
    notes.passing_warps[number] |= 1U << where.warp.index;
  }

  void on_barrier(const Launch& /*launch*/, const Block& block, unsigned number, std::uint32_t warps) override {
    ActorNotes& notes = notes_of(block);
    Clocks& clocks = notes.clocks;
    const std::uint32_t passing = std::exchange(notes.passing_warps[number], 0);
    const std::uint32_t waiting = warps & ~passing;
    if (passing == 0 && std::cmp_greater_equal(std::popcount(waiting), block.live_warps))
      return clocks.synchronise_block();
    Knowledge known = std::exchange(notes.arrivals[number], {});
    for (const unsigned warp : EachLane(waiting)) {
      clocks.synchronise(whole_warp(block.warps[warp]));
      known.learn(clocks.release(whole_warp(block.warps[warp])));
    }
    for (const unsigned warp : EachLane(waiting)) clocks.acquire(whole_warp(block.warps[warp]), known);
    clocks.share_fences(waiting);
  }

  void on_block_start(const Launch& launch, const Block& block) override {
    auto& notes = block.notes.open<ActorNotes>(NotePage::races);
    const Start& start = *launch.notes.find<Start>(NotePage::races);
    const Moment cluster = block.facts.rank != 0 ? notes_of_cluster(block).clocks.actor().id : 0;
    notes.clocks.start(registry_.history, {start.activity, 0, cluster, block.facts.index}, start.known,
                       block.warps.size());
    const std::size_t stamps = block.shared.size() / word_bytes * planes;
    if (std::exchange(notes.has_had_copies, false) || notes.shared.size() < stamps) notes.shared.assign(stamps, {});
    notes.foreign_era = {};
    notes.has_learnt_from_other_work = false;
    notes.offspring.reset();
    for (unsigned number = 0; number < barriers_per_block; ++number) {
      if (std::exchange(notes.passing_warps[number], 0) != 0) notes.arrivals[number] = {};
    }
    if (!notes.mbarriers.empty()) notes.mbarriers.clear();
    notes.cluster_arrivals = notes.cluster_departures = {};
    notes.releases.clear();
  }

  void on_block_end(const Launch& /*launch*/, const Block& block) override {
    const ActorNotes& notes = notes_of(block);
    if (notes.has_learnt_from_other_work)
      registry_.history.pass_on(*notes.clocks.actor().activity, notes.clocks.all_known());
  }

  void on_work_submit(const WorkEvent& /*work*/) override { registry_.history.submit_work(); }
  void on_work_end(const WorkEvent& /*work*/) override { registry_.history.end_work(); }

  void on_work_start(const WorkEvent& work) override {
    auto [activity, known] = registry_.history.start_work(work);
    if (work.launch != nullptr) {
      work.launch->notes.open<Start>(NotePage::races) = {activity, std::move(known)};
    } else {
      running_transfer = {{activity, std::move(known)}, nullptr};
    }
  }

  void on_task_submit(const Notes& task, std::uint64_t stream, const WarpEvent* requester) override {
    if (requester == nullptr) return registry_.history.submit_task(task, stream, std::nullopt);
    ActorNotes& notes = notes_of(requester->block);
    if (notes.offspring == nullptr) notes.offspring = std::make_shared<Offspring>();
    registry_.history.submit_task(task, stream,
                                  TaskOrder{.known = notes.clocks.release(threads_of(*requester)),
                                            .parent = notes.clocks.actor().activity,
                                            .siblings = notes.offspring});
  }

  void on_task_order(const Notes& earlier, const Notes& later) override {
    registry_.history.order_tasks(earlier, later);
  }
  void on_host_wait(const Notes& task) override { registry_.history.host_waited_for(task); }

  void on_allocate(const Allocation& allocation) override {
    // The runtime hands parameter buffers from thread to thread under a lock of its own.
    if (allocation.is_writable() && allocation.name != ParameterBuffers::allocation_name) {
      std::ignore = allocation.notes.open<AllocationNotes>(NotePage::races);
    }
  }

  /// The host's own copies wait for all work, so only transfers can race.
  void on_copy(const CopyEvent& copy) override {
    if (copy.task == nullptr) return;
    const Start& start = running_transfer.start;
    std::unique_ptr<ActorNotes>& notes = running_transfer.notes;
    if (notes == nullptr) {
      notes = std::make_unique<ActorNotes>();
      notes->clocks.start(registry_.history, {start.activity}, start.known, 1);
    }
    // A copy of one word is how a host sets or reads a flag.
    const bool is_flag = (copy.bytes == 4 || copy.bytes == 8) && (copy.to | copy.from) % copy.bytes == 0;
    const Ordering ordering{is_flag ? Scope::device : Scope::none};
    for (const auto& [address, kind] :
         {std::pair(copy.from, AccessKind::load), std::pair(copy.to, AccessKind::store)}) {
      if (address != 0)
        check_transfer(registry_, *notes, copy.memory, address, copy.bytes, registry_.sites.nameless({kind, ordering}));
    }
    if (const Allocation* target = is_flag ? global_shadow(copy.memory, copy.to, notes->clocks).allocation : nullptr) {
      release_to_device(*target, copy.to, *start.activity, notes->clocks.release({0, all_lanes, true}));
    }
  }

 private:
  Registry registry_;
};

}  // namespace
}  // namespace races

std::unique_ptr<Checker> make_race_detector(Findings& findings) { return std::make_unique<races::Detector>(findings); }

}  // namespace warpemu::emulator
