// Working with sets of lanes.
#pragma once

#include <bit>

#include "isa/computation.hpp"

namespace warpemu::emulator {

using isa::all_lanes;
using isa::LaneMask;
using isa::warp_size;

[[nodiscard]] constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
[[nodiscard]] constexpr unsigned first_lane(LaneMask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// `for (unsigned lane : EachLane(mask))` visits the lanes of a mask in rising order.
class EachLane {
 public:
  constexpr explicit EachLane(LaneMask lanes) : left_(lanes) {}

  [[nodiscard]] constexpr EachLane begin() const { return *this; }
  [[nodiscard]] static constexpr EachLane end() { return EachLane(0); }
  constexpr unsigned operator*() const { return first_lane(left_); }
  constexpr void operator++() { left_ &= left_ - 1; }
  constexpr bool operator==(const EachLane&) const = default;

 private:
  LaneMask left_;
};

}  // namespace warpemu::emulator
