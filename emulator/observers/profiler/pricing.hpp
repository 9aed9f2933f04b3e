// What a request costs, remembered for the next. As a rule that differs only by its origin, and so costs the same.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "emulator/observers/observer.hpp"
#include "emulator/observers/profiler/counts.hpp"
#include "emulator/observers/profiler/requests.hpp"
#include "isa/cpu_level.hpp"

namespace warpemu::emulator::profiler {

/// What a request's cost depends on, besides its space and addresses.
struct Terms {
  isa::CpuLevel cpu;
  AccessKind kind;
  Sharing sharing;
  /// For each lane.
  unsigned bytes;
  unsigned bank_bytes;
};

struct Price {
  struct Charge {
    Counter counter;
    unsigned amount;
  };

  [[nodiscard]] std::span<const Charge> charges() const { return {charge_list.data(), charge_count}; }
  /// Empty outside global memory.
  [[nodiscard]] std::span<const Run> runs() const { return {run_list.data(), run_count}; }

  /// Those of `runs`.
  unsigned sectors = 0;
  std::size_t charge_count = 0;
  std::size_t run_count = 0;
  /// An atomic has the most.
  std::array<Charge, 5> charge_list;
  ByLane<Run> run_list;
};

/// Moving all lanes by so many bytes changes no cost. A request's origin is its first lane's address, rounded down to
/// that.
[[nodiscard]] inline unsigned granule_of(isa::Space space, const Terms& terms) {
  return space == isa::Space::global ? sector_bytes : terms.bank_bytes;
}

/// One instruction's latest request, as offsets from its origin, and its price.
template <class Address>
class LastRequest {
 public:
  /// Adding `bias` to a lane's base gives its offset from the origin.
  [[nodiscard]] bool is_like(isa::Space space, const Address* bases, Address bias, LaneMask lanes) const {
    if (lanes != lanes_ || space != space_) return false;
    Address differences = 0;
#pragma GCC unroll 4  // Unrolled in full first, it would not be vectorised.
    for (unsigned lane = 0; lane < warp_size; ++lane)
      differences |= ((bases[lane] + bias) ^ offsets_[lane]) & masks_[lane];
    return differences == 0;
  }

  void replace(const Terms& terms, isa::Space space, const Address* bases, Address bias, Address origin,
               LaneMask lanes);

  [[nodiscard]] const Price& price() const { return price_; }

 private:
  /// The body of `replace`, which is compiled for each level of CPU.
  static void take(LastRequest& last, const Terms& terms, const Address* bases, Address bias, Address origin);

  alignas(64) ByLane<Address> offsets_{};
  /// All ones for `lanes_`, and else zero.
  ByLane<Address> masks_{};
  LaneMask lanes_ = 0;
  isa::Space space_ = isa::Space::generic;
  Price price_;
};

/// The counters of requests and of sectors, by `AccessKind`.
inline constexpr std::array<std::pair<Counter, Counter>, 3> global_counters = {{
    {Counter::global_load_requests, Counter::global_load_sectors},
    {Counter::global_store_requests, Counter::global_store_sectors},
    {Counter::global_atomic_requests, Counter::global_atomic_sectors},
}};

}  // namespace warpemu::emulator::profiler
