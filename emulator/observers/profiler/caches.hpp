// A simple model of the caches, whose answers do not depend on the order in which blocks happen to run.
//
// Each block has its share of L1 and of the read-only cache to itself. L2 starts each launch empty, and sees the blocks
// in waves of as many as the device holds. A sector's first read misses. A later one hits with the chance that the
// sector is still there: the size of L2 over all that the wave touches or, from another wave, that the launch does.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "emulator/observers/profiler/counts.hpp"
#include "emulator/observers/profiler/requests.hpp"

namespace warpemu::emulator::profiler {

/// A bit for each sector of a line.
using SectorMask = std::uint8_t;
inline constexpr SectorMask whole_line = (1U << sectors_per_line) - 1;

/// Direct-mapped, by a hash of the line.
class SmallCache {
 public:
  void reset(std::uint64_t bytes) { lines_.assign(std::max<std::uint64_t>(bytes / cache_line_bytes, 1), 0); }

  /// Returns the sectors that it lacked.
  SectorMask read(std::uint64_t line, SectorMask sectors) {
    std::uint64_t& entry = lines_[(line * 0x9e37'79b9'7f4a'7c15 >> 32) * lines_.size() >> 32];
    const std::uint64_t held = entry >> sectors_per_line == line ? entry & whole_line : 0;
    entry = line << sectors_per_line | held | sectors;
    return static_cast<SectorMask>(sectors & ~held);
  }

 private:
  /// A line's number, above its sectors.
  std::vector<std::uint64_t> lines_;
};

/// The sectors that have been read and written.
struct FootprintPage {
  static constexpr std::uint64_t lines = 1024;

  std::array<SectorMask, lines> read{};
  std::array<SectorMask, lines> written{};
};
using Footprint = std::map<std::uint64_t, FootprintPage>;

/// Addresses share these by their low bits. That changes the largest count little, and only where it is small.
using AtomicCounts = std::array<std::uint64_t, 256>;

/// One launch's part of the model. Any thread may use it.
class LaunchCaches {
 public:
  struct Wave {
    std::uint64_t unfinished_blocks = 0;
    std::uint64_t reads = 0;
    Footprint footprint;
  };

  /// `resident` is how many such blocks fit a multiprocessor.
  LaunchCaches(const isa::DeviceProfile& device, std::uint64_t blocks, std::uint64_t resident,
               std::uint64_t shared_bytes);

  [[nodiscard]] std::uint64_t l1_bytes() const { return l1_bytes_; }
  [[nodiscard]] std::uint64_t read_only_bytes() const { return read_only_bytes_; }
  [[nodiscard]] std::uint64_t wave_of(std::uint64_t block) const { return block / wave_blocks_; }

  /// The page lasts until all blocks of the wave have ended.
  [[nodiscard]] FootprintPage& page(std::uint64_t wave, std::uint64_t number);
  /// `traffic.l2.misses` holds all that the block has read from L2. `atomics` may be null.
  void end_block(std::uint64_t wave, Traffic traffic, const AtomicCounts* atomics);
  [[nodiscard]] Traffic finish();

 private:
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
  Footprint footprint_;
  std::uint64_t first_reads_of_waves_ = 0;
  std::vector<std::uint64_t> atomics_;
  Traffic traffic_;
};

/// Where an access goes first.
enum class Route : std::uint8_t { l1, read_only, l2, store, atomic };

/// Some sectors of the line that lies `line` lines after a request's origin.
struct LinePart {
  std::uint64_t line = 0;
  SectorMask sectors = 0;
};

/// One block's part of the model.
class BlockCaches {
 public:
  /// No two launches have the same `launch_id`.
  void start(LaunchCaches& launch, std::uint64_t launch_id, std::uint64_t block);
  void end();

  void access(Route route, std::uint64_t origin, std::span<const LinePart> parts) {
    if (route == Route::l1) return read_through(l1_, traffic_.l1, origin, parts);
    if (route == Route::read_only) return read_through(read_only_, traffic_.read_only, origin, parts);
    for (const LinePart& part : parts) {
      if (route != Route::store) read_l2(origin + part.line, part.sectors);
      if (route != Route::l2) write_l2(origin + part.line, part.sectors);
    }
  }

  void note_atomic(std::uint64_t address) {
    if (traffic_.atomics++ == 0) atomics_.fill(0);
    ++atomics_[address / sizeof(std::uint32_t) % atomics_.size()];
  }

 private:
  static unsigned count(SectorMask sectors) { return static_cast<unsigned>(std::popcount(sectors)); }

  /// Other blocks of the wave may be at the same line. Setting every bit cannot undo what they do.
  static void mark(SectorMask& marks, SectorMask sectors) {
    const std::atomic_ref shared(marks);
    if (sectors == whole_line) return shared.store(whole_line, std::memory_order_relaxed);
    if ((sectors & ~shared.load(std::memory_order_relaxed)) != 0) shared.fetch_or(sectors, std::memory_order_relaxed);
  }

  void read_through(SmallCache& cache, CacheReads& reads, std::uint64_t origin, std::span<const LinePart> parts) {
    for (const LinePart& part : parts) {
      const SectorMask lacking = cache.read(origin + part.line, part.sectors);
      reads.hits += count(part.sectors ^ lacking);
      reads.misses += count(lacking);
      if (lacking != 0) read_l2(origin + part.line, lacking);
    }
  }

  void read_l2(std::uint64_t line, SectorMask sectors) {
    traffic_.l2.misses += count(sectors);
    mark(page_of(line).read[line % FootprintPage::lines], sectors);
  }

  void write_l2(std::uint64_t line, SectorMask sectors) {
    traffic_.l2_written_sectors += count(sectors);
    mark(page_of(line).written[line % FootprintPage::lines], sectors);
  }

  FootprintPage& page_of(std::uint64_t line) {
    const std::uint64_t number = line / FootprintPage::lines;
    // Buffers often lie a power of two apart.
    KnownPage& known = pages_[(number + number / pages_.size() * 37) % pages_.size()];
    if (known.page == nullptr || known.number != number) known = {number, &launch_->page(wave_, number)};
    return *known.page;
  }

  struct KnownPage {
    std::uint64_t number = 0;
    FootprintPage* page = nullptr;
  };

  LaunchCaches* launch_ = nullptr;
  std::uint64_t launch_id_ = 0;
  std::uint64_t wave_ = 0;
  SmallCache l1_;
  SmallCache read_only_;
  Traffic traffic_;
  std::array<KnownPage, 128> pages_;
  /// Meaningless until the block has made an atomic.
  AtomicCounts atomics_{};
};

}  // namespace warpemu::emulator::profiler
