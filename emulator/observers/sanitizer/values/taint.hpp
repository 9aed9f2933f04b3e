// What is undefined in a value, and why.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emulator/fault.hpp"
#include "emulator/lanes.hpp"

namespace warpemu::emulator {

/// Where undefined bits entered a block. None is kept beyond the block, so its site stays alive.
struct Origin {
  enum class Kind : std::uint8_t { global, shared, local, unwritten_register, inactive_lane };

  Site site;
  /// An address in that space, a register's index or a lane.
  std::uint64_t detail = 0;
  Kind kind = Kind::global;
  /// Whether anything but copying has been done with them.
  bool is_computed = false;
};

struct Taint {
  /// Those that are undefined.
  std::uint64_t bits = 0;
  Origin origin;
};

[[nodiscard]] constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// The taints of one activation's registers, by their places in the frame. Invariants, whose places are negative, have
/// none. Most frames never have any, and then cost nothing.
class FrameTaints {
 public:
  [[nodiscard]] bool is_clean() const { return tainted_places_ == 0; }

  [[nodiscard]] LaneMask lanes(std::int32_t place) const {
    return index(place) < masks_.size() ? masks_[index(place)] : 0;
  }

  [[nodiscard]] Taint get(std::int32_t place, unsigned lane) const {
    return (lanes(place) & lane_bit(lane)) != 0 ? (*rows_.find(place)).second[lane] : Taint{};
  }

  void define(std::int32_t place, LaneMask defined) {
    if ((lanes(place) & defined) != 0 && (masks_[index(place)] &= ~defined) == 0) --tainted_places_;
  }

  void set(std::int32_t place, LaneMask some, const Taint& taint) {
    if (taint.bits == 0) return define(place, some);
    if (index(place) >= masks_.size()) masks_.resize(index(place) + 1);
    if (masks_[index(place)] == 0) ++tainted_places_;
    masks_[index(place)] |= some;
    std::array<Taint, warp_size>& row = rows_[place];
    for (const unsigned lane : EachLane(some)) row[lane] = taint;
  }

  void clear() {
    if (is_clean()) return;
    masks_.clear();
    tainted_places_ = 0;
  }

 private:
  /// Beyond every mask for a negative place.
  static std::size_t index(std::int32_t place) { return static_cast<std::uint32_t>(place) / sizeof(LaneMask); }

  std::size_t tainted_places_ = 0;
  std::vector<LaneMask> masks_;
  std::unordered_map<std::int32_t, std::array<Taint, warp_size>> rows_;
};

}  // namespace warpemu::emulator
