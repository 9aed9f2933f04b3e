// What one lane computes for a comparison. Engines inline this, so it is free of branches.
#pragma once

#include <type_traits>

#include "isa/modifiers.hpp"

namespace warpemu::isa::lane {

/// For integers and floats alike. The comparisons that end in `u` also hold when either side is a NaN.
template <Compare how, class T>
[[gnu::always_inline]] constexpr bool compare(T a, T b) {
  static_assert(how != Compare::none);
  using enum Compare;
  if constexpr (how == eq) return a == b;
  if constexpr (how == ne) return std::is_integral_v<T> ? a != b : (a < b) | (a > b);
  if constexpr (how == lt) return a < b;
  if constexpr (how == le) return a <= b;
  if constexpr (how == gt) return a > b;
  if constexpr (how == ge) return a >= b;
  if constexpr (how == equ) return !compare<ne>(a, b);
  if constexpr (how == neu) return a != b;
  if constexpr (how == ltu) return !(a >= b);
  if constexpr (how == leu) return !(a > b);
  if constexpr (how == gtu) return !(a <= b);
  if constexpr (how == geu) return !(a < b);
  if constexpr (how == num) return (a <= b) | (a > b);
  if constexpr (how == nan) return !compare<num>(a, b);
}

}  // namespace warpemu::isa::lane
