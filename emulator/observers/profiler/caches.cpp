#include "emulator/observers/profiler/caches.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "isa/hardware.hpp"

namespace warpemu::emulator::profiler {
namespace {

void unite(std::unique_ptr<Footprint>& whole, std::unique_ptr<Footprint> part) {
  if (whole) return whole->absorb(*part);
  whole = std::move(part);
}

}  // namespace

Footprint::Page& Footprint::open(std::uint64_t number) { return pages_[number]; }

void Footprint::absorb(Footprint& other) {
  pages_.merge(other.pages_);
  for (const auto& [number, page] : other.pages_) {
    Page& own = pages_[number];
    for (std::size_t i = 0; i < page.size(); ++i)
      own[i] = {own[i].read | page[i].read, own[i].written | page[i].written};
  }
}

Footprint::Size Footprint::size() const {
  Size size;
  for (const auto& [number, page] : pages_) {
    for (const auto [read, written] : page) {
      if ((read | written) == 0) continue;
      size.read += static_cast<unsigned>(std::popcount(read));
      size.written += static_cast<unsigned>(std::popcount(written));
      size.either += static_cast<unsigned>(std::popcount(read | written));
    }
  }
  return size;
}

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

Footprint& LaunchCaches::footprint(std::uint64_t wave, const void* owner) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Footprint>& own = open(wave).footprints[owner];
  if (!own) own = std::make_unique<Footprint>();
  return *own;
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
  const Footprint::Size size = footprint_ ? footprint_->size() : Footprint::Size{};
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
  std::unique_ptr<Footprint> whole;
  for (auto& [owner, part] : wave.footprints) unite(whole, std::move(part));
  if (!whole) return;
  const Footprint::Size size = whole->size();
  first_reads_of_waves_ += size.read;
  // A block that a fault has cut short has left its marks, but not its count.
  read_again(wave.reads - std::min(wave.reads, size.read), size.either);
  unite(footprint_, std::move(whole));
}

void LaunchCaches::read_again(std::uint64_t reads, std::uint64_t sectors) {
  std::uint64_t hits = reads;
  if (sectors > l2_sectors_) {
    const double chance = static_cast<double>(l2_sectors_) / static_cast<double>(sectors);
    hits = static_cast<std::uint64_t>(std::llround(chance * static_cast<double>(reads)));
  }
  traffic_.l2 += {hits, reads - hits};
}

void BlockCaches::start(LaunchCaches& launch, std::uint64_t block) {
  launch_ = &launch;
  wave_ = launch.wave_of(block);
  footprint_ = nullptr;
  traffic_ = {};
}

void BlockCaches::prepare() {
  footprint_ = &launch_->footprint(wave_, this);
  l1_.reset(launch_->l1_bytes());
  read_only_.reset(launch_->read_only_bytes());
}

void BlockCaches::end() { launch_->end_block(wave_, traffic_, traffic_.atomics != 0 ? &atomics_ : nullptr); }

}  // namespace warpemu::emulator::profiler
