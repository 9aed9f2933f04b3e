// Which lane a shuffle reads from. Engines inline this, so it is free of branches.
#pragma once

#include <cstdint>

namespace warpemu::isa::lane {

enum class Shuffle : std::uint8_t { up, down, bfly, idx };

struct ShuffleSource {
  std::uint32_t lane;  ///< The reader's own where the source is out of range.
  bool in_range;
};

/// `b` is the distance or lane. `c` holds the clamp in bits 0 to 4, and in bits 8 to 12 the lane bits that stay fixed.
template <Shuffle Mode>
constexpr ShuffleSource shuffle_source(std::uint32_t lane, std::uint32_t b, std::uint32_t c) {
  const std::uint32_t step = b & 31;
  const std::uint32_t fixed = (c >> 8) & 31;
  const auto bound = static_cast<std::int32_t>((lane & fixed) | (c & 31 & ~fixed));
  std::uint32_t source = (lane & fixed) | (step & ~fixed);
  if constexpr (Mode == Shuffle::up) source = lane - step;
  if constexpr (Mode == Shuffle::down) source = lane + step;
  if constexpr (Mode == Shuffle::bfly) source = lane ^ step;
  const auto position = static_cast<std::int32_t>(source);
  const bool in_range = Mode == Shuffle::up ? position >= bound : position <= bound;
  return {in_range ? source : lane, in_range};
}

}  // namespace warpemu::isa::lane
