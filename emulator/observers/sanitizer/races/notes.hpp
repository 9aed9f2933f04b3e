// What the race detector keeps for a machine, for each allocation, and for each block or transfer.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emulator/interpreter/state.hpp"
#include "emulator/memory/backing.hpp"
#include "emulator/observers/sanitizer/finding.hpp"
#include "emulator/observers/sanitizer/races/clocks.hpp"
#include "emulator/observers/sanitizer/races/sites.hpp"

namespace warpemu::emulator::races {

/// What all accesses to a machine are checked with.
struct Registry {
  Findings& findings;
  History history;
  Sites sites;
};

struct AllocationNotes {
  struct Released {
    Knowledge knowledge;
    /// See `Clocks::finished_loads`.
    Knowledge finished_loads;
    /// The least and the greatest `Activity::root` of those who have added to it.
    Moment first_root = 0;
    Moment last_root = 0;
  };

  /// Null until the first access.
  std::atomic<Stamp*> stamps = nullptr;
  std::atomic<bool> has_releases = false;
  std::mutex mutex;
  Backing backing;
  /// By word, what has been released to the whole device.
  std::unordered_map<std::uint64_t, Released> releases;
};

/// Loads of shared memory since a barrier, while nothing has written it. They can race only with a write before the
/// next barrier, so they leave their stamps only if one comes.
struct DeferredLoads {
  struct Load {
    Load(Stamp first_stamp, LaneMask loading_lanes, unsigned size)
        : stamp(first_stamp), lanes(loading_lanes), bytes(size) {}

    Stamp stamp;
    LaneMask lanes;
    unsigned bytes;
    std::array<std::uint32_t, warp_size> addresses;
  };

  static constexpr std::size_t most = 1024;

  /// That of the barrier.
  Moment horizon = 0;
  bool is_open = false;
  std::vector<Load> loads;
};

/// Of a block or a transfer.
struct ActorNotes {
  Clocks clocks;
  Sites::Cache sites;
  /// The last of another actor's that was looked up.
  Era foreign_era;
  /// Never cleared as a rule, since the stamps of earlier blocks are older than any floor.
  std::vector<Stamp> shared;
  DeferredLoads deferred;
  bool has_had_copies = false;
  bool has_learnt_from_other_work = false;
  std::shared_ptr<Offspring> offspring;

  /// What warps that do not wait have brought to each barrier, and which they are.
  std::array<Knowledge, barriers_per_block> arrivals;
  std::array<std::uint32_t, barriers_per_block> passing_warps{};
  /// By offset, and by the parity of the phase.
  std::unordered_map<std::uint32_t, std::array<Knowledge, 2>> mbarriers;

  // The rest is used in a cluster's first block.
  Knowledge cluster_arrivals;
  Knowledge cluster_departures;
  /// By word and by audience, which is a block's `id` or 0 for the cluster.
  std::map<std::pair<std::uint64_t, Moment>, Knowledge> releases;
};

[[nodiscard]] inline ActorNotes& notes_of(const Block& block) { return *block.notes.find<ActorNotes>(NotePage::races); }
[[nodiscard]] inline ActorNotes& notes_of_cluster(const Block& block) { return notes_of(*(&block - block.facts.rank)); }

}  // namespace warpemu::emulator::races
