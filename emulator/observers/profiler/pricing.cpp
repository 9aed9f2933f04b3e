#include "emulator/observers/profiler/pricing.hpp"

#include <algorithm>
#include <bit>

namespace warpemu::emulator::profiler {
namespace {

using isa::Space;
using enum Counter;

void charge(Price& price, Counter counter, unsigned amount) {
  price.charge_list[price.charge_count++] = {counter, amount};
}

/// Makes a run of each row of lanes that lie in the 64 sectors from their first one's on. Says whether no run reaches
/// back to an earlier one, so that no sector can be in two.
bool gather_runs(Price& price, std::uint64_t origin, const isa::Row& addresses, LaneMask lanes) {
  Run* run = price.run_list.data();
  std::uint64_t first = origin;
  std::uint64_t sectors = 0;
  bool only_rises = true;
  for (const unsigned lane : EachLane(lanes)) {
    // A branch here would often be mispredicted.
    const std::uint64_t sector = sector_of(addresses[lane]);
    const std::uint64_t stays = 0 - std::uint64_t{sector - first < Patch::sectors_in_all};
    only_rises &= sector >= first;
    run += stays + 1;
    first = sector - ((sector - first) & stays);
    sectors = (sectors & stays) | std::uint64_t{1} << (sector - first);
    *run = {first - origin, sectors};
  }
  price.run_count = static_cast<std::size_t>(run + 1 - price.run_list.data());
  return only_rises;
}

/// The same, all lanes at once, if one run holds them. Says whether it does.
bool gather_one_run(Price& price, std::uint64_t origin, const isa::Row& addresses, LaneMask lanes) {
  if (sector_of(addresses[std::bit_width(lanes | 1) - 1]) - origin >= Patch::sectors_in_all) return false;
  std::uint64_t places = 0;
  std::uint64_t sectors = 0;
#pragma GCC unroll 4  // Unrolled in full first, it would not be vectorised.
  for (std::uint64_t lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t takes_part = std::uint64_t{lanes} >> lane & 1;
    const std::uint64_t place = (sector_of(addresses[lane]) - origin) & (0 - takes_part);
    places |= place;
    sectors |= takes_part << place % Patch::sectors_in_all;
  }
  price.run_list[0] = {0, sectors};
  price.run_count = 1;
  return places < Patch::sectors_in_all;
}

/// `origin` is the first lane's sector.
void price_global(Price& price, const Terms& terms, std::uint64_t origin, const isa::Row& addresses, LaneMask lanes) {
  if (!gather_one_run(price, origin, addresses, lanes) && !gather_runs(price, origin, addresses, lanes)) {
    const LaneMask distinct = distinct_lanes(addresses, lanes, std::countr_zero(sector_bytes));
    if (distinct != lanes) gather_runs(price, origin, addresses, distinct);
  }
  unsigned touched = 0;
  for (const Run& run : price.runs()) touched += count_sectors(run.sectors);
  price.sectors = touched;

  const unsigned needed = (count_lanes(lanes) * terms.bytes + sector_bytes - 1) / sector_bytes;
  const auto [requests, sectors] = global_counters[static_cast<std::size_t>(terms.kind)];
  charge(price, requests, 1);
  charge(price, excess_sectors, touched - std::min(touched, needed));
  if (terms.kind != AccessKind::atomic) return charge(price, sectors, touched);

  const unsigned collisions = count_lanes(lanes ^ distinct_lanes(addresses, lanes, 0));
  charge(price, sectors, collisions != 0 ? count_atomic_sectors(addresses, lanes) : touched);
  charge(price, atomic_operations, count_lanes(lanes));
  charge(price, atomic_collisions, collisions);
}

template <class Address>
void price_shared(Price& price, const Terms& terms, const ByLane<Address>& offsets, LaneMask lanes) {
  Sharing sharing = terms.sharing;
  if (terms.kind == AccessKind::atomic) {
    const LaneMask distinct = distinct_lanes(words_of(offsets, terms.bytes), lanes);
    charge(price, atomic_operations, count_lanes(lanes));
    charge(price, atomic_collisions, count_lanes(lanes ^ distinct));
    // That has also found the lanes that need serving.
    if (sharing == Sharing::broadcast && terms.bytes == terms.bank_bytes) {
      lanes = distinct;
      sharing = Sharing::none;
    }
  }
  const Passes passes = count_passes(offsets, lanes, terms.bytes, sharing, terms.bank_bytes);
  charge(price, shared_requests, 1);
  charge(price, shared_passes, passes.taken);
  charge(price, bank_conflicts, passes.taken - passes.fewest);
}

}  // namespace

template <class Address>
void LastRequest<Address>::replace(const Terms& terms, Space space, const Address* bases, Address bias, Address origin,
                                   LaneMask lanes) {
  lanes_ = lanes;
  space_ = space;
  isa::call_at<take>(terms.cpu, *this, terms, bases, bias, origin);
}

template <class Address>
void LastRequest<Address>::take(LastRequest& last, const Terms& terms, const Address* bases, Address bias,
                                Address origin) {
  const LaneMask lanes = last.lanes_;
  ByLane<Address> offsets;
  for (Address lane = 0; lane < warp_size; ++lane) offsets[lane] = bases[lane] + bias;
  for (Address lane = 0; lane < warp_size; ++lane) {
    last.offsets_[lane] = offsets[lane];
    last.masks_[lane] = 0 - (Address{lanes} >> lane & 1);
  }
  Price& price = last.price_;
  price.charge_count = price.run_count = price.sectors = 0;
  if (last.space_ == Space::global) {
    isa::Row addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = static_cast<Address>(offsets[lane] + origin);
    price_global(price, terms, sector_of(origin), addresses, lanes);
  } else if (last.space_ == Space::local) {
    charge(price, local_requests, 1);
    charge(price, local_sectors, count_local_sectors(offsets, lanes, terms.bytes));
  } else if (last.space_ != Space::param) {
    price_shared(price, terms, offsets, lanes);
  }
}

template class LastRequest<std::uint32_t>;
template class LastRequest<std::uint64_t>;

}  // namespace warpemu::emulator::profiler
