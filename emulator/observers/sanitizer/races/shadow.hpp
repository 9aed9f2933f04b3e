// The accesses that are remembered of each word of memory, and what has been released there.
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
#include "emulator/observers/sanitizer/races/clocks.hpp"
#include "emulator/observers/sanitizer/races/sites.hpp"

namespace warpemu::emulator::races {

/// Each word has three stamps: its last plain write, and two of the accesses since that need no order among
/// themselves, such as loads and atomics. They lie in three planes, so that one which is not used takes no memory.
inline constexpr std::size_t planes = 3;

/// The stamps of some words.
struct Shadow {
  /// A multiple of a word.
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::array<Stamp*, planes> stamps{};
  /// The memory itself, from `start`.
  const std::byte* host = nullptr;
  /// Older stamps are ordered before the access that this was found for.
  Stamp floor;
  /// One of these is null.
  const Allocation* allocation = nullptr;
  const Block* block = nullptr;
};

/// Lays the planes out in `words * planes` stamps.
[[nodiscard]] inline std::array<Stamp*, planes> planes_in(Stamp* stamps, std::size_t words) {
  return {stamps, stamps + words, stamps + 2 * words};
}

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

/// Their size is 0 where there is nothing to watch: in a thread's own memory, in constants, and out of bounds.
[[nodiscard]] Shadow global_shadow(const GlobalMemory& memory, std::uint64_t address, const Clocks& clocks);
[[nodiscard]] Shadow find_shadow(const WarpEvent& where, isa::Space space, std::uint64_t address, const Clocks& clocks);

}  // namespace warpemu::emulator::races
