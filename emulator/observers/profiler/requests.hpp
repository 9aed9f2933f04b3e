// What one warp's access costs the memory system. The rules are those that Nsight Compute shows on an H100: see
// tests/profiler/. Accesses are aligned, so none lies across two sectors.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "emulator/lanes.hpp"
#include "isa/device.hpp"

namespace warpemu::emulator {

inline constexpr unsigned sector_bytes = 32;
inline constexpr unsigned sectors_per_line = 4;
inline constexpr unsigned cache_line_bytes = sector_bytes * sectors_per_line;
inline constexpr unsigned bank_count = 32;

[[nodiscard]] constexpr std::uint64_t sector_of(std::uint64_t address) { return address / sector_bytes; }

template <class T>
using ByLane = std::array<T, warp_size>;

[[nodiscard]] inline unsigned count_lanes(LaneMask lanes) { return static_cast<unsigned>(std::popcount(lanes)); }
[[nodiscard]] inline unsigned count_sectors(std::uint64_t bits) { return static_cast<unsigned>(std::popcount(bits)); }

/// For each lane, how many of `lanes` before it have its key. Comparing all with all takes no branch, and vectorises:
/// the narrower the keys, the faster.
template <class Key>
[[nodiscard]] ByLane<Key> count_earlier_equals(const ByLane<Key>& keys, LaneMask lanes) {
  ByLane<Key> numbers;
  for (unsigned lane = 0; lane < warp_size; ++lane) numbers[lane] = static_cast<Key>(lane);
  ByLane<Key> equals{};
  for (const unsigned earlier : EachLane(lanes)) {
    const Key key = keys[earlier];
    const Key number = numbers[earlier];
#pragma GCC unroll 4  // Unrolled in full first, it would not be vectorised.
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      equals[lane] += (keys[lane] == key ? 1 : 0) & (numbers[lane] > number ? 1 : 0);
    }
  }
  return equals;
}

/// The first of `lanes` to have each key.
template <class Key>
[[nodiscard]] LaneMask distinct_lanes(const ByLane<Key>& keys, LaneMask lanes) {
  const ByLane<Key> equals = count_earlier_equals(keys, lanes);
  LaneMask firsts = 0;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < warp_size; ++lane) firsts |= LaneMask{equals[lane] == 0} << lane;
  return firsts & lanes;
}

/// The same for the addresses of global memory, in units of `1 << shift` bytes.
[[nodiscard]] inline LaneMask distinct_lanes(const isa::Row& addresses, LaneMask lanes, unsigned shift) {
  const std::uint64_t first = addresses[first_lane(lanes)];
  ByLane<std::uint32_t> narrow;
  std::uint64_t differences = 0;
#pragma GCC unroll 4
  for (std::uint64_t lane = 0; lane < warp_size; ++lane) {
    narrow[lane] = static_cast<std::uint32_t>(addresses[lane] >> shift);
    differences |= (addresses[lane] ^ first) & (0 - (std::uint64_t{lanes} >> lane & 1));
  }
  if (differences >> shift >> 32 == 0) return distinct_lanes(narrow, lanes);
  isa::Row wide;
  for (unsigned lane = 0; lane < warp_size; ++lane) wide[lane] = addresses[lane] >> shift;
  return distinct_lanes(wide, lanes);
}

/// Some of the 64 sectors of an aligned piece of global memory.
struct Patch {
  static constexpr unsigned sectors_in_all = 64;
  static constexpr unsigned bytes = sectors_in_all * sector_bytes;

  std::uint64_t number;
  std::uint64_t sectors;
};

/// A bit for each of the 64 sectors from `first` on, which counts from the request's origin and may have wrapped. The
/// lowest is set.
struct Run {
  std::uint64_t first;
  std::uint64_t sectors;
};

/// An atomic updates each address of a sector once a visit, so lanes that collide visit it again.
[[nodiscard]] inline unsigned count_atomic_sectors(const isa::Row& addresses, LaneMask lanes) {
  isa::Row visits = count_earlier_equals(addresses, lanes);
  for (unsigned lane = 0; lane < warp_size; ++lane) visits[lane] += sector_of(addresses[lane]) * warp_size;
  return count_lanes(distinct_lanes(visits, lanes));
}

/// Local memory interleaves the lanes' words, so a sector holds the same word of eight neighbours.
template <class Address>
[[nodiscard]] unsigned count_local_sectors(const ByLane<Address>& addresses, LaneMask lanes, unsigned bytes) {
  constexpr unsigned word_bytes = 4;
  constexpr unsigned neighbours = sector_bytes / word_bytes;
  ByLane<std::uint32_t> sectors;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    sectors[lane] = static_cast<std::uint32_t>(addresses[lane]) / word_bytes * sectors_per_line + lane / neighbours;
  }
  return count_lanes(distinct_lanes(sectors, lanes)) * std::max(bytes / word_bytes, 1U);
}

/// What shared memory does for lanes that name the same word.
enum class Sharing : std::uint8_t {
  /// It serves them in turn: atomics, and the writes of `cp.async`.
  none,
  /// It serves them at once: stores and matrices.
  broadcast,
  /// That, and twice as many lanes take part in a pass if all agree in pairs: plain loads, from sm_70 on.
  pairs,
};

struct Passes {
  unsigned taken = 0;
  /// Without any conflict.
  unsigned fewest = 0;
};

/// Whether each lane has the address of the one `distance` from it, wherever both take part.
template <class Address>
[[nodiscard]] bool agree_in_pairs(const ByLane<Address>& addresses, LaneMask lanes, unsigned distance) {
  for (const unsigned lane : EachLane(lanes)) {
    if ((lanes & lane_bit(lane ^ distance)) != 0 && addresses[lane] != addresses[lane ^ distance]) return false;
  }
  return true;
}

/// Numbers that tell the words of a block's shared memory apart.
template <class Address>
[[nodiscard]] ByLane<std::uint16_t> words_of(const ByLane<Address>& addresses, unsigned word_bytes) {
  const int shift = std::countr_zero(word_bytes);
  ByLane<std::uint16_t> words;
  for (unsigned lane = 0; lane < warp_size; ++lane) words[lane] = static_cast<std::uint16_t>(addresses[lane] >> shift);
  return words;
}

struct Queues {
  unsigned longest = 0;
  /// Words that only rise from lane to lane, as they often do, are all different.
  bool may_share = false;
};

/// Gives each of `lanes` a place in the queue of its word's column.
[[nodiscard]] inline Queues queue_up(const ByLane<std::uint16_t>& words, LaneMask lanes, unsigned columns) {
  ByLane<std::uint8_t> lengths{};
  int least_rise = 1;
  int previous = -1;
  for (const unsigned lane : EachLane(lanes)) {
    const int word = words[lane];
    const auto column = static_cast<std::uint8_t>(word & (columns - 1));
#pragma GCC unroll 4
    for (std::uint8_t other = 0; other < bank_count; ++other) lengths[other] += other == column ? 1 : 0;
    least_rise = std::min(least_rise, word - std::exchange(previous, word));
  }
  std::uint8_t longest = 0;
#pragma GCC unroll 4
  for (const std::uint8_t length : lengths) longest = std::max(longest, length);
  return {longest, least_rise <= 0};
}

/// A pass takes one word from each bank. Wide accesses would not fit one, so half or quarter warps go in turn, and
/// lanes conflict only with others of their turn. Both sizes are powers of two.
template <class Address>
[[nodiscard]] Passes count_passes(const ByLane<Address>& addresses, LaneMask lanes, unsigned bytes, Sharing sharing,
                                  unsigned bank_bytes) {
  const unsigned word_bytes = std::max(bytes, bank_bytes);
  const unsigned columns = bank_count * bank_bytes >> std::countr_zero(word_bytes);
  const bool is_paired = sharing == Sharing::pairs && columns < warp_size &&
                         (agree_in_pairs(addresses, lanes, 1) || agree_in_pairs(addresses, lanes, 2));
  const unsigned turn_lanes = is_paired ? 2 * columns : columns;

  const ByLane<std::uint16_t> words = words_of(addresses, word_bytes);
  Passes passes;
  for (unsigned start = 0; start < warp_size; start += turn_lanes) {
    const LaneMask turn = lanes & all_lanes >> (warp_size - turn_lanes) << start;
    if (turn == 0) continue;
    if (sharing == Sharing::none) {
      passes.taken += queue_up(words, turn, columns).longest;
    } else if (const Queues queues = queue_up(words, turn, columns); queues.may_share && queues.longest > 1) {
      passes.taken += queue_up(words, distinct_lanes(words, turn), columns).longest;
    } else {
      passes.taken += queues.longest;
    }
    ++passes.fewest;
  }
  return passes;
}

[[nodiscard]] inline Sharing sharing_of_loads(const isa::DeviceProfile& device) {
  return device.architecture >= 70 ? Sharing::pairs : Sharing::broadcast;
}

}  // namespace warpemu::emulator
