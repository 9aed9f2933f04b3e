// A simple model of the caches, whose answers do not depend on the order in which blocks happen to run.
//
// Each block has its share of L1 and of the read-only cache to itself. In a large grid, a sample of the blocks stands
// for all. L2 starts each launch empty, and sees the blocks in waves of as many as the device holds. A sector's first
// read misses. A later one hits with the chance that the sector is still there: the size of L2 over all that the wave
// touches or, from another wave, that the launch does.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/observers/profiler/counts.hpp"
#include "emulator/observers/profiler/requests.hpp"

namespace warpemu::emulator::profiler {

/// A place below `places`. Numbers that are near each other, or evenly spaced, get different ones as far as they can.
[[nodiscard]] constexpr std::uint64_t scatter(std::uint64_t number, std::uint32_t places) {
  constexpr std::uint64_t golden_section = 0x9e37'79b9'7f4a'7c15;
  return (number * golden_section >> 32) * places >> 32;
}

/// Four lines to a set, of which the least recently used gives way.
class SmallCache {
 public:
  void reset(std::uint64_t bytes);
  /// Returns the number of sectors that it had.
  unsigned read(const Patch& patch);

 private:
  struct Set {
    /// Each is a line's number, above a bit for each of its sectors. The latest comes first.
    std::array<std::uint64_t, 4> lines{};
    /// It is empty unless this is the cache's. Clearing all would take longer than a small block does.
    std::uint64_t epoch = 0;
  };

  std::vector<Set> sets_;
  std::uint32_t set_count_ = 0;
  std::uint64_t epoch_ = 0;
};

/// A bit for each sector that has been read, and for each that has been written.
class Footprint {
 public:
  struct Marks {
    std::uint64_t read = 0;
    std::uint64_t written = 0;
  };

  /// In sectors.
  struct Size {
    std::uint64_t read = 0;
    std::uint64_t written = 0;
    std::uint64_t either = 0;
  };

  [[nodiscard]] Marks& marks_of(std::uint64_t patch) {
    const std::uint64_t number = patch / patches_per_page;
    const Recent& recent = recent_[scatter(number, static_cast<std::uint32_t>(recent_.size()))];
    return (recent.number == number ? *recent.page : open(number))[patch % patches_per_page];
  }

  /// Leaves `other` good for nothing.
  void absorb(Footprint& other);
  [[nodiscard]] Size size() const;

 private:
  static constexpr std::uint64_t patches_per_page = 64;
  using Page = std::array<Marks, patches_per_page>;

  struct Recent {
    std::uint64_t number = ~std::uint64_t{0};
    Page* page = nullptr;
  };

  Page& open(std::uint64_t number);

  std::unordered_map<std::uint64_t, Page> pages_;
  /// A shortcut to most of them.
  std::vector<Recent> recent_ = std::vector<Recent>(16);
};

/// Where an access goes first. The order matters: a block's own caches come first, and writes last.
enum class Route : std::uint8_t { l1, read_only, l2, store, atomic };

/// A block's requests, in sectors, by `Route`.
struct Demand {
  struct Level {
    std::uint64_t sectors = 0;
    /// What the blocks of the sample have found in their own cache, if there is one on the route.
    CacheReads sample;
  };

  [[nodiscard]] Level& operator[](Route route) { return levels[static_cast<std::size_t>(route)]; }

  std::array<Level, static_cast<std::size_t>(Route::atomic) + 1> levels;
  std::uint64_t atomics = 0;
};

/// Addresses share these. That changes the largest count little, and only where it is small.
using AtomicCounts = std::array<std::uint64_t, 256>;

/// One launch's part of the model. Any thread may use it.
class LaunchCaches {
 public:
  /// `resident` is how many such blocks fit a multiprocessor.
  LaunchCaches(const isa::DeviceProfile& device, std::uint64_t blocks, std::uint64_t resident,
               std::uint64_t shared_bytes);

  [[nodiscard]] std::uint64_t l1_bytes() const { return l1_bytes_; }
  [[nodiscard]] std::uint64_t read_only_bytes() const { return read_only_bytes_; }
  [[nodiscard]] std::uint64_t wave_of(std::uint64_t block) const { return block / wave_blocks_; }
  [[nodiscard]] bool is_in_sample(std::uint64_t block) const { return scatter(block, blocks_per_sampled_) == 0; }

  /// For `owner` alone to write on, until all blocks of the wave have ended.
  [[nodiscard]] Footprint& footprint(std::uint64_t wave, const void* owner);
  /// `atomics` means nothing unless `demand` has some.
  void end_block(std::uint64_t wave, const Demand& demand, const AtomicCounts& atomics);
  [[nodiscard]] Traffic finish();

 private:
  struct Wave {
    std::uint64_t unfinished_blocks = 0;
    std::map<const void*, std::unique_ptr<Footprint>> footprints;
  };

  Wave& open(std::uint64_t wave);
  void close(Wave& wave);
  /// That a sector is still in L2, when it competes with so many others.
  [[nodiscard]] double chance_among(std::uint64_t sectors) const;

  std::uint64_t blocks_;
  std::uint64_t wave_blocks_;
  std::uint32_t blocks_per_sampled_;
  std::uint64_t l1_bytes_;
  std::uint64_t read_only_bytes_;
  std::uint64_t l2_sectors_;

  std::mutex mutex_;
  std::map<std::uint64_t, Wave> waves_;
  /// Of the waves that are closed.
  std::unique_ptr<Footprint> footprint_;
  /// The sectors that each has read, and how many of those L2 can keep for it.
  std::uint64_t read_by_waves_ = 0;
  std::uint64_t kept_for_waves_ = 0;
  Demand demand_;
  std::vector<std::uint64_t> atomics_;
};

/// One block's part of the model.
class BlockCaches {
 public:
  void start(LaunchCaches& launch, std::uint64_t block);
  void end();

  /// `origin` is a sector.
  void access(Route route, std::uint64_t origin, std::span<const Run> runs) {
    if (footprint_ == nullptr) prepare();
    Footprint& footprint = *footprint_;
    if (route != Route::store) {
      for_each_patch(origin, runs, [&](const Patch& patch) { footprint.marks_of(patch.number).read |= patch.sectors; });
    }
    if (route >= Route::store) {
      for_each_patch(origin, runs,
                     [&](const Patch& patch) { footprint.marks_of(patch.number).written |= patch.sectors; });
    }
    if (is_in_sample_ && route <= Route::read_only) simulate(route, origin, runs);
  }

  /// The sectors of those accesses.
  void add_demand(Route route, std::uint64_t sectors) { demand_[route].sectors += sectors; }

  void note_atomic(std::uint64_t address) {
    if (demand_.atomics++ == 0) atomics_.fill(0);
    ++atomics_[scatter(address / sizeof(std::uint32_t), std::tuple_size_v<AtomicCounts>)];
  }

 private:
  template <class Visitor>
  static void for_each_patch(std::uint64_t origin, std::span<const Run> runs, const Visitor& visit) {
    for (const Run& run : runs) {
      const std::uint64_t number = (origin + run.first) / Patch::sectors_in_all;
      const std::uint64_t place = (origin + run.first) % Patch::sectors_in_all;
      const std::uint64_t inside = run.sectors << place;
      const std::uint64_t beyond = std::rotl(run.sectors, static_cast<int>(place)) ^ inside;
      visit(Patch{number, inside});
      if (beyond != 0) visit(Patch{number + 1, beyond});
    }
  }

  void simulate(Route route, std::uint64_t origin, std::span<const Run> runs);
  /// At the block's first access.
  void prepare();

  LaunchCaches* launch_ = nullptr;
  std::uint64_t wave_ = 0;
  bool is_in_sample_ = false;
  Footprint* footprint_ = nullptr;
  SmallCache l1_;
  SmallCache read_only_;
  Demand demand_;
  /// Meaningless until the block has made an atomic.
  AtomicCounts atomics_{};
};

}  // namespace warpemu::emulator::profiler
