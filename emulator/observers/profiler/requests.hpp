// What one warp's access costs the memory system. The rules are those that Nsight Compute shows on an H100: see
// tests/profiler/h100.tsv. Accesses are aligned, so none lies across two sectors.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "emulator/lanes.hpp"
#include "isa/device.hpp"
#include "isa/hardware.hpp"

namespace warpemu::emulator {

inline constexpr unsigned sector_bytes = 32;
inline constexpr unsigned sectors_per_line = 4;
inline constexpr unsigned cache_line_bytes = sector_bytes * sectors_per_line;
inline constexpr unsigned bank_count = 32;

[[nodiscard]] constexpr std::uint64_t sector_of(std::uint64_t address) { return address / sector_bytes; }
[[nodiscard]] constexpr unsigned bank_of(std::uint64_t address, unsigned bank_bytes) {
  return static_cast<unsigned>(address / bank_bytes % bank_count);
}

template <class T>
using ByLane = std::array<T, warp_size>;

[[nodiscard]] inline unsigned count_lanes(LaneMask lanes) { return static_cast<unsigned>(std::popcount(lanes)); }

/// For each lane, how many of `lanes` before it have its key. Comparing all with all takes no branch, and vectorises.
template <class Key>
[[nodiscard]] ByLane<Key> count_earlier_equals(const ByLane<Key>& keys, LaneMask lanes) {
  ByLane<Key> equals{};
  for (const unsigned earlier : EachLane(lanes)) {
    const Key key = keys[earlier];
    for (Key lane = 0; lane < warp_size; ++lane) equals[lane] += Key{keys[lane] == key} & Key{lane > earlier};
  }
  return equals;
}

/// The first of `lanes` to have each key.
template <class Key>
[[nodiscard]] LaneMask distinct_lanes(const ByLane<Key>& keys, LaneMask lanes) {
  const ByLane<Key> equals = count_earlier_equals(keys, lanes);
  LaneMask firsts = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) firsts |= LaneMask{equals[lane] == 0} << lane;
  return firsts & lanes;
}

/// One lane for each sector of global memory that `lanes` touch.
[[nodiscard]] inline LaneMask lanes_of_sectors(const isa::Row& addresses, LaneMask lanes) {
  isa::Row sectors;
  for (unsigned lane = 0; lane < warp_size; ++lane) sectors[lane] = sector_of(addresses[lane]);
  return distinct_lanes(sectors, lanes);
}

/// An atomic updates each address of a sector once a visit, so lanes that collide visit it again.
[[nodiscard]] inline unsigned count_atomic_sectors(const isa::Row& addresses, LaneMask lanes) {
  isa::Row visits = count_earlier_equals(addresses, lanes);
  for (unsigned lane = 0; lane < warp_size; ++lane) visits[lane] += sector_of(addresses[lane]) * warp_size;
  return count_lanes(distinct_lanes(visits, lanes));
}

/// Local memory interleaves the lanes' words, so a sector holds the same word of eight neighbours.
[[nodiscard]] inline unsigned count_local_sectors(const isa::Row& addresses, LaneMask lanes, unsigned bytes) {
  constexpr unsigned word_bytes = 4;
  constexpr unsigned neighbours = sector_bytes / word_bytes;
  ByLane<std::uint32_t> sectors;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    sectors[lane] = static_cast<std::uint32_t>(addresses[lane] / word_bytes * sectors_per_line + lane / neighbours);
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
[[nodiscard]] inline bool agree_in_pairs(const isa::Row& addresses, LaneMask lanes, unsigned distance) {
  for (const unsigned lane : EachLane(lanes)) {
    if ((lanes & lane_bit(lane ^ distance)) != 0 && addresses[lane] != addresses[lane ^ distance]) return false;
  }
  return true;
}

/// A pass takes one word from each bank. Wide accesses would not fit one, so half or quarter warps go in turn, and
/// lanes conflict only with others of their turn. Both sizes are powers of two.
[[nodiscard]] inline Passes count_passes(const isa::Row& addresses, LaneMask lanes, unsigned bytes, Sharing sharing,
                                         unsigned bank_bytes) {
  const int word_shift = std::countr_zero(std::max(bytes, bank_bytes));
  const unsigned columns = bank_count * bank_bytes >> word_shift;
  const bool is_paired = sharing == Sharing::pairs && columns < warp_size &&
                         (agree_in_pairs(addresses, lanes, 1) || agree_in_pairs(addresses, lanes, 2));
  const unsigned turn_lanes = is_paired ? 2 * columns : columns;

  ByLane<std::uint32_t> words;
  ByLane<std::uint32_t> places;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto word = static_cast<std::uint32_t>(addresses[lane] >> word_shift);
    const unsigned turn_start = lane & ~(turn_lanes - 1);
    words[lane] = word * warp_size + turn_start;
    places[lane] = turn_start + (word & (columns - 1));
  }
  ByLane<std::uint8_t> queues{};
  for (const unsigned lane : EachLane(sharing == Sharing::none ? lanes : distinct_lanes(words, lanes))) {
    ++queues[places[lane]];
  }
  Passes passes;
  for (unsigned start = 0; start < warp_size; start += turn_lanes) {
    unsigned longest = 0;
    for (unsigned column = 0; column < columns; ++column) longest = std::max<unsigned>(longest, queues[start + column]);
    passes.taken += longest;
    passes.fewest += longest != 0 ? 1 : 0;
  }
  return passes;
}

[[nodiscard]] inline Sharing sharing_of_loads(const isa::DeviceProfile& device) {
  return device.architecture >= 70 ? Sharing::pairs : Sharing::broadcast;
}

}  // namespace warpemu::emulator
