#include "emulator/observers/profiler/caches.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

namespace warpemu::emulator::profiler {
namespace {

struct FootprintSize {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  std::uint64_t either = 0;
};

FootprintSize measure(const Footprint& footprint) {
  FootprintSize size;
  for (const auto& [number, page] : footprint) {
    for (std::size_t line = 0; line < FootprintPage::lines; line += sizeof(std::uint64_t)) {
      std::uint64_t read = 0;
      std::uint64_t written = 0;
      std::memcpy(&read, &page.read[line], sizeof read);
      std::memcpy(&written, &page.written[line], sizeof written);
      if ((read | written) == 0) continue;
      size.read += static_cast<unsigned>(std::popcount(read));
      size.written += static_cast<unsigned>(std::popcount(written));
      size.either += static_cast<unsigned>(std::popcount(read | written));
    }
  }
  return size;
}

void unite(Footprint& whole, Footprint& part) {
  whole.merge(part);
  for (const auto& [number, page] : part) {
    FootprintPage& known = whole[number];
    std::ranges::transform(known.read, page.read, known.read.begin(), std::bit_or<SectorMask>());
    std::ranges::transform(known.written, page.written, known.written.begin(), std::bit_or<SectorMask>());
  }
}

}  // namespace

LaunchCaches::LaunchCaches(const isa::DeviceProfile& device, std::uint64_t blocks, std::uint64_t resident,
                           std::uint64_t shared_bytes)
    : blocks_(blocks) {
  const isa::Hardware::Caches& caches = device.hardware->caches;
  // Our count of registers may say that none fits, but one does run.
  resident = std::max<std::uint64_t>(std::min(resident, (blocks - 1) / device.multiprocessors + 1), 1);
  wave_blocks_ = resident * device.multiprocessors;
  l1_bytes_ = caches.l1_bytes / resident;
  if (caches.l1_holds_shared) l1_bytes_ -= std::min(l1_bytes_, shared_bytes);
  read_only_bytes_ = caches.read_only_bytes / resident;
  l2_sectors_ = caches.l2_bytes / sector_bytes;
}

FootprintPage& LaunchCaches::page(std::uint64_t wave, std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  return open(wave).footprint[number];
}

void LaunchCaches::end_block(std::uint64_t wave, Traffic traffic, const AtomicCounts* atomics) {
  const std::scoped_lock lock(mutex_);
  Wave& own = open(wave);
  own.reads += std::exchange(traffic.l2.misses, 0);
  traffic_ += traffic;
  if (atomics != nullptr) {
    atomics_.resize(atomics->size());
    std::ranges::transform(*atomics, atomics_, atomics_.begin(), std::plus());
  }
  if (--own.unfinished_blocks != 0) return;
  close(own);
  waves_.erase(wave);
}

Traffic LaunchCaches::finish() {
  const std::scoped_lock lock(mutex_);
  for (auto& [number, wave] : waves_) close(wave);
  const FootprintSize size = measure(footprint_);
  traffic_.l2.misses += size.read;
  read_again(first_reads_of_waves_ - size.read, size.either);
  traffic_.memory_sectors = size.read + size.written;
  if (!atomics_.empty()) traffic_.atomics_in_series = std::ranges::max(atomics_);
  return traffic_;
}

LaunchCaches::Wave& LaunchCaches::open(std::uint64_t wave) {
  const auto [place, is_new] = waves_.try_emplace(wave);
  if (is_new) place->second.unfinished_blocks = std::min(wave_blocks_, blocks_ - wave * wave_blocks_);
  return place->second;
}

void LaunchCaches::close(Wave& wave) {
  const FootprintSize size = measure(wave.footprint);
  first_reads_of_waves_ += size.read;
  // A block that a fault has cut short has left its marks, but not its count.
  read_again(wave.reads - std::min(wave.reads, size.read), size.either);
  unite(footprint_, wave.footprint);
}

void LaunchCaches::read_again(std::uint64_t reads, std::uint64_t sectors) {
  std::uint64_t hits = reads;
  if (sectors > l2_sectors_) {
    const double chance = static_cast<double>(l2_sectors_) / static_cast<double>(sectors);
    hits = static_cast<std::uint64_t>(std::llround(chance * static_cast<double>(reads)));
  }
  traffic_.l2 += {hits, reads - hits};
}

void BlockCaches::start(LaunchCaches& launch, std::uint64_t launch_id, std::uint64_t block) {
  const std::uint64_t wave = launch.wave_of(block);
  if (launch_id != launch_id_ || wave != wave_) pages_.fill({});
  launch_ = &launch;
  launch_id_ = launch_id;
  wave_ = wave;
  l1_.reset(launch.l1_bytes());
  read_only_.reset(launch.read_only_bytes());
  traffic_ = {};
}

void BlockCaches::end() { launch_->end_block(wave_, traffic_, traffic_.atomics != 0 ? &atomics_ : nullptr); }

}  // namespace warpemu::emulator::profiler
