// A comparison chosen at run time, as the set of relations under which it holds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "isa/lane/compare.hpp"

namespace warpemu::isa::families {

/// A bit each for less, equal, greater and unordered.
using Relations = std::uint8_t;

template <class T>
constexpr unsigned relation(T a, T b) {
  const unsigned ordered = unsigned{a < b} | unsigned{a == b} << 1 | unsigned{a > b} << 2;
  return ordered != 0 ? ordered : 8;
}

template <class T>
constexpr bool holds(Relations relations, T a, T b) {
  return (relation(a, b) & relations) != 0;
}

template <Compare How>
constexpr Relations relations_under() {
  Relations relations = 0;
  for (const float a : {-1.0F, 0.0F, 1.0F, std::numeric_limits<float>::quiet_NaN()}) {
    if (lane::compare<How>(a, 0.0F)) relations |= relation(a, 0.0F);
  }
  return relations;
}

constexpr Relations relations_under(Compare how) {
  constexpr auto sets = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{Relations{0}, relations_under<static_cast<Compare>(I + 1)>()...};
  }(std::make_index_sequence<static_cast<std::size_t>(Compare::nan)>{});
  return sets[static_cast<std::size_t>(how)];
}

}  // namespace warpemu::isa::families
