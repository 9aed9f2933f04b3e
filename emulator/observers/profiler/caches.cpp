#include "emulator/observers/profiler/caches.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "isa/hardware.hpp"

namespace warpemu::emulator::profiler {
namespace {

/// A device's file may say anything.
constexpr std::uint64_t most_sets = 1 << 12;
/// A grid's sample has at least about so many blocks, and at least one of so many.
constexpr std::uint64_t fewest_sampled = 16;
constexpr std::uint64_t most_blocks_per_sampled = 16;

constexpr std::uint64_t whole_line = (1U << sectors_per_line) - 1;

std::uint64_t share_of(std::uint64_t whole, double share) {
  return std::min(whole, static_cast<std::uint64_t>(std::llround(share * static_cast<double>(whole))));
}

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

CacheReads extrapolate(const Demand::Level& level) {
  const std::uint64_t hits = share_of(level.sectors, ratio(level.sample.hits, level.sample.hits + level.sample.misses));
  return {hits, level.sectors - hits};
}

void unite(std::unique_ptr<Footprint>& whole, std::unique_ptr<Footprint> part) {
  if (whole) return whole->absorb(*part);
  whole = std::move(part);
}

}  // namespace

void SmallCache::reset(std::uint64_t bytes) {
  set_count_ = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(bytes / cache_line_bytes / Set{}.lines.size(), 1, most_sets));
  if (sets_.size() < set_count_) sets_.resize(set_count_);
  ++epoch_;
}

unsigned SmallCache::read(const Patch& patch) {
  std::uint64_t hits = 0;
  for (std::uint64_t left = patch.sectors; left != 0;) {
    const unsigned place = static_cast<unsigned>(std::countr_zero(left)) & ~(sectors_per_line - 1);
    const std::uint64_t wanted = left >> place & whole_line;
    const std::uint64_t line = (patch.number * Patch::sectors_in_all + place) / sectors_per_line;
    auto& [lines, epoch] = sets_[scatter(line, set_count_)];
    if (std::exchange(epoch, epoch_) != epoch_) lines = {};
    // Lines move back by one, up to the one that is wanted or off the end.
    std::uint64_t moving = lines[0];
    for (std::size_t way = 1; way < lines.size() && moving >> sectors_per_line != line; ++way) {
      std::swap(moving, lines[way]);
    }
    const std::uint64_t held = moving >> sectors_per_line == line ? moving & whole_line : 0;
    lines[0] = line << sectors_per_line | held | wanted;
    hits |= (held & wanted) << place;
    left -= wanted << place;
  }
  return count_sectors(hits);
}

Footprint::Page& Footprint::open(std::uint64_t number) {
  if (recent_.size() < 4 * pages_.size()) recent_.assign(16 * pages_.size(), {});
  Page& page = pages_[number];
  recent_[scatter(number, static_cast<std::uint32_t>(recent_.size()))] = {number, &page};
  return page;
}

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
      size.read += count_sectors(read);
      size.written += count_sectors(written);
      size.either += count_sectors(read | written);
    }
  }
  return size;
}

LaunchCaches::LaunchCaches(const isa::DeviceProfile& device, std::uint64_t blocks, std::uint64_t resident,
                           std::uint64_t shared_bytes)
    : blocks_(blocks),
      blocks_per_sampled_(
          static_cast<std::uint32_t>(std::clamp<std::uint64_t>(blocks / fewest_sampled, 1, most_blocks_per_sampled))) {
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

void LaunchCaches::end_block(std::uint64_t wave, const Demand& demand, const AtomicCounts& atomics) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t route = 0; route < demand.levels.size(); ++route) {
    demand_.levels[route].sectors += demand.levels[route].sectors;
    demand_.levels[route].sample += demand.levels[route].sample;
  }
  if (demand.atomics != 0) {
    demand_.atomics += demand.atomics;
    atomics_.resize(atomics.size());
    std::ranges::transform(atomics, atomics_, atomics_.begin(), std::plus());
  }
  Wave& own = open(wave);
  if (--own.unfinished_blocks != 0) return;
  close(own);
  waves_.erase(wave);
}

Traffic LaunchCaches::finish() {
  const std::scoped_lock lock(mutex_);
  for (auto& [number, wave] : waves_) close(wave);
  const Footprint::Size size = footprint_ ? footprint_->size() : Footprint::Size{};
  Traffic traffic{.l1 = extrapolate(demand_[Route::l1]),
                  .read_only = extrapolate(demand_[Route::read_only]),
                  .l2_written_sectors = demand_[Route::store].sectors + demand_[Route::atomic].sectors,
                  .memory_sectors = size.read + size.written,
                  .atomics = demand_.atomics,
                  .atomics_in_series = atomics_.empty() ? 0 : std::ranges::max(atomics_)};
  // The sample may have been lucky, and a block that a fault has cut short has left its marks but not its demand.
  const std::uint64_t reads = std::max(read_by_waves_, traffic.l1.misses + traffic.read_only.misses +
                                                           demand_[Route::l2].sectors + demand_[Route::atomic].sectors);
  const std::uint64_t hits = share_of(reads - read_by_waves_, ratio(kept_for_waves_, read_by_waves_)) +
                             share_of(read_by_waves_ - size.read, chance_among(size.either));
  traffic.l2 = {hits, reads - hits};
  return traffic;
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
  read_by_waves_ += size.read;
  kept_for_waves_ += share_of(size.read, chance_among(size.either));
  unite(footprint_, std::move(whole));
}

double LaunchCaches::chance_among(std::uint64_t sectors) const { return std::min(ratio(l2_sectors_, sectors), 1.0); }

void BlockCaches::start(LaunchCaches& launch, std::uint64_t block) {
  launch_ = &launch;
  wave_ = launch.wave_of(block);
  footprint_ = nullptr;
  is_in_sample_ = launch.is_in_sample(block);
  demand_ = {};
}

void BlockCaches::prepare() {
  footprint_ = &launch_->footprint(wave_, this);
  if (!is_in_sample_) return;
  l1_.reset(launch_->l1_bytes());
  read_only_.reset(launch_->read_only_bytes());
}

void BlockCaches::simulate(Route route, std::uint64_t origin, std::span<const Run> runs) {
  SmallCache& cache = route == Route::l1 ? l1_ : read_only_;
  for_each_patch(origin, runs, [&](const Patch& patch) {
    const unsigned hits = cache.read(patch);
    demand_[route].sample += {hits, count_sectors(patch.sectors) - hits};
  });
}

void BlockCaches::end() { launch_->end_block(wave_, demand_, atomics_); }

}  // namespace warpemu::emulator::profiler
