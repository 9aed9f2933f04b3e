// The bits of `float` and `double`, and choices between such values that compile without a branch.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "isa/lane/bits.hpp"

namespace warpemu::isa::lane {

template <class F>
inline constexpr bool is_single = std::is_same_v<F, float>;

template <class F>
using BitsOf = std::conditional_t<is_single<F>, std::uint32_t, std::uint64_t>;

template <class F>
inline constexpr BitsOf<F> sign_bit = BitsOf<F>{1} << (8 * sizeof(F) - 1);
template <class F>
inline constexpr BitsOf<F> quiet_bit = BitsOf<F>{1} << (std::numeric_limits<F>::digits - 2);
template <class F>
inline constexpr F least_normal = std::numeric_limits<F>::min();

template <class F>
[[gnu::always_inline]] constexpr BitsOf<F> to_bits(F a) {
  return __builtin_bit_cast(BitsOf<F>, a);
}

template <class F>
[[gnu::always_inline]] constexpr F from_bits(BitsOf<F> bits) {
  return __builtin_bit_cast(F, bits);
}

template <class F>
[[gnu::always_inline]] constexpr bool is_nan(F a) {
  return __builtin_isnan(a);
}

/// Clears the sign and nothing else.
template <class F>
[[gnu::always_inline]] constexpr F magnitude(F a) {
  return from_bits<F>(to_bits(a) & ~sign_bit<F>);
}

template <class F>
[[gnu::always_inline]] constexpr F with_sign_of(F sign, F a) {
  return from_bits<F>(blend(sign_bit<F>, to_bits(sign), to_bits(a)));
}

/// Unlike `?:`, this keeps the compiler from moving arithmetic under a branch, where it would not vectorise.
template <class F>
[[gnu::always_inline]] constexpr F choose(bool condition, F if_true, F if_false) {
  return from_bits<F>(blend(mask_of<BitsOf<F>>(condition), to_bits(if_true), to_bits(if_false)));
}

}  // namespace warpemu::isa::lane
