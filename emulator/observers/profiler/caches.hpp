// A simple model of the caches, whose answers do not depend on the order in which blocks happen to run.
//
// Each block has its share of L1 and of the read-only cache to itself. L2 starts each launch empty, and sees the blocks
// in waves of as many as the device holds. A sector's first read misses. A later one hits with the chance that the
// sector is still there: the size of L2 over all that the wave touches or, from another wave, that the launch does.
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

/// Direct-mapped, by a hash of the line.
class SmallCache {
 public:
  void reset(std::uint64_t bytes) {
    count_ = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(bytes / cache_line_bytes, 1, most_lines));
    lines_.assign(count_, 0);
  }

  /// Returns the sectors that it lacked.
  std::uint64_t read(const Patch& patch) {
    constexpr std::uint64_t whole_line = (1U << sectors_per_line) - 1;
    std::uint64_t hits = 0;
    std::uint64_t left = patch.sectors;
    do {
      const unsigned place = static_cast<unsigned>(std::countr_zero(left)) & ~(sectors_per_line - 1);
      const std::uint64_t wanted = left >> place & whole_line;
      const std::uint64_t line = patch.number * Patch::sectors_in_all + place;
      std::uint64_t& entry = lines_[(line * golden_step >> 32) * count_ >> 32];
      // A branch on the outcome would often be mispredicted.
      const std::uint64_t held = entry & (0 - std::uint64_t{entry >> sectors_per_line == line});
      entry = line << sectors_per_line | held | wanted;
      hits |= (held & wanted) << place;
      left -= wanted << place;
    } while (left != 0);
    return patch.sectors - hits;
  }

 private:
  /// Each block starts by clearing them, and a device's file may say anything.
  static constexpr std::uint64_t most_lines = 1 << 14;

  /// Spreads neighbouring lines evenly: 2^64 over the golden ratio, for each line of four sectors.
  static constexpr std::uint64_t golden_step = 0x9e37'79b9'7f4a'7c15 / sectors_per_line;

  /// The number of a line's first sector, above a bit for each of its sectors.
  std::vector<std::uint64_t> lines_;
  std::uint32_t count_ = 0;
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
    // Buffers often lie a power of two apart.
    Recent& recent = recent_[(number ^ number / recent_.size()) % recent_.size()];
    if (recent.page == nullptr || recent.number != number) recent = {number, &open(number)};
    return (*recent.page)[patch % patches_per_page];
  }

  /// Leaves `other` good for nothing.
  void absorb(Footprint& other);
  [[nodiscard]] Size size() const;

 private:
  static constexpr std::uint64_t patches_per_page = 64;
  using Page = std::array<Marks, patches_per_page>;

  struct Recent {
    std::uint64_t number = 0;
    Page* page = nullptr;
  };

  Page& open(std::uint64_t number);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::array<Recent, 128> recent_;
};

/// Addresses share these by their low bits. That changes the largest count little, and only where it is small.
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

  /// For `owner` alone to write on, until all blocks of the wave have ended.
  [[nodiscard]] Footprint& footprint(std::uint64_t wave, const void* owner);
  /// `traffic.l2.misses` holds all that the block has read from L2. `atomics` may be null.
  void end_block(std::uint64_t wave, Traffic traffic, const AtomicCounts* atomics);
  [[nodiscard]] Traffic finish();

 private:
  struct Wave {
    std::uint64_t unfinished_blocks = 0;
    std::uint64_t reads = 0;
    std::map<const void*, std::unique_ptr<Footprint>> footprints;
  };

  Wave& open(std::uint64_t wave);
  void close(Wave& wave);
  /// Counts `reads` as hits and misses, when they compete with so many other sectors.
  void read_again(std::uint64_t reads, std::uint64_t sectors);

  std::uint64_t blocks_;
  std::uint64_t wave_blocks_;
  std::uint64_t l1_bytes_;
  std::uint64_t read_only_bytes_;
  std::uint64_t l2_sectors_;

  std::mutex mutex_;
  std::map<std::uint64_t, Wave> waves_;
  /// Of the waves that are closed.
  std::unique_ptr<Footprint> footprint_;
  std::uint64_t first_reads_of_waves_ = 0;
  std::vector<std::uint64_t> atomics_;
  Traffic traffic_;
};

/// Where an access goes first.
enum class Route : std::uint8_t { l1, read_only, l2, store, atomic };

/// One block's part of the model.
class BlockCaches {
 public:
  void start(LaunchCaches& launch, std::uint64_t block);
  void end();

  /// `origin` is a sector.
  void access(Route route, std::uint64_t origin, std::span<const Run> runs) {
    if (footprint_ == nullptr) prepare();
    Footprint& footprint = *footprint_;
    if (route == Route::l1 || route == Route::read_only) {
      SmallCache& cache = route == Route::l1 ? l1_ : read_only_;
      std::uint64_t misses = 0;
      const std::uint64_t all = visit_patches(origin, runs, [&](const Patch& patch) {
        const std::uint64_t lacking = cache.read(patch);
        misses += count(lacking);
        footprint.marks_of(patch.number).read |= lacking;
      });
      (route == Route::l1 ? traffic_.l1 : traffic_.read_only) += {all - misses, misses};
      traffic_.l2.misses += misses;
      return;
    }
    const bool reads = route != Route::store;
    const bool writes = route != Route::l2;
    const std::uint64_t all = visit_patches(origin, runs, [&](const Patch& patch) {
      Footprint::Marks& marks = footprint.marks_of(patch.number);
      if (reads) marks.read |= patch.sectors;
      if (writes) marks.written |= patch.sectors;
    });
    if (reads) traffic_.l2.misses += all;
    if (writes) traffic_.l2_written_sectors += all;
  }

  void note_atomic(std::uint64_t address) {
    if (traffic_.atomics++ == 0) atomics_.fill(0);
    ++atomics_[address / sizeof(std::uint32_t) % atomics_.size()];
  }

 private:
  static unsigned count(std::uint64_t sectors) { return static_cast<unsigned>(std::popcount(sectors)); }

  /// Returns the number of sectors.
  template <class Visitor>
  static std::uint64_t visit_patches(std::uint64_t origin, std::span<const Run> runs, const Visitor& visit) {
    std::uint64_t sectors = 0;
    for (const Run& run : runs) {
      const std::uint64_t number = (origin + run.first) / Patch::sectors_in_all;
      const std::uint64_t place = (origin + run.first) % Patch::sectors_in_all;
      const std::uint64_t inside = run.sectors << place;
      const std::uint64_t beyond = std::rotl(run.sectors, static_cast<int>(place)) ^ inside;
      sectors += count(run.sectors);
      visit(Patch{number, inside});
      if (beyond != 0) visit(Patch{number + 1, beyond});
    }
    return sectors;
  }

  /// At the block's first access.
  void prepare();

  LaunchCaches* launch_ = nullptr;
  std::uint64_t wave_ = 0;
  Footprint* footprint_ = nullptr;
  SmallCache l1_;
  SmallCache read_only_;
  Traffic traffic_;
  /// Meaningless until the block has made an atomic.
  AtomicCounts atomics_{};
};

}  // namespace warpemu::emulator::profiler
