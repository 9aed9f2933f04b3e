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

void price_global(Price& price, const Terms& terms, const isa::Row& addresses, LaneMask lanes) {
  const std::uint64_t origin = sector_of(addresses[first_lane(lanes)]);
  std::size_t runs = 0;
  unsigned touched = 0;
  for_each_patch(addresses, lanes, [&](const Patch& patch) {
    const int lowest = std::countr_zero(patch.sectors);
    price.run_list[runs++] = {patch.number * Patch::sectors_in_all + lowest - origin, patch.sectors >> lowest};
    touched += static_cast<unsigned>(std::popcount(patch.sectors));
  });
  price.run_count = runs;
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
  const Passes passes = count_passes(offsets, lanes, terms.bytes, terms.sharing, terms.bank_bytes);
  charge(price, shared_requests, 1);
  charge(price, shared_passes, passes.taken);
  charge(price, bank_conflicts, passes.taken - passes.fewest);
  if (terms.kind != AccessKind::atomic) return;
  charge(price, atomic_operations, count_lanes(lanes));
  charge(price, atomic_collisions, count_lanes(lanes ^ distinct_lanes(words_of(offsets, terms.bytes), lanes)));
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
    price_global(price, terms, addresses, lanes);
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
