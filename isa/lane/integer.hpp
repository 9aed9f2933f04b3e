// What one lane computes for the common integer instructions. Engines inline these, so they are free of branches.
// `U` is unsigned, since wrapping arithmetic is the same for both signs; `T` carries the instruction's sign.
// Everything in this folder is always inlined: a copy compiled for one CPU level must never be linked into another's.
#pragma once

#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

namespace warpemu::isa::lane {

/// The type of twice the width and the same sign, for `T` of 16 bits or more.
template <class T>
using Wide =
    std::tuple_element_t<sizeof(T) / 4,
                         std::conditional_t<std::is_signed_v<T>, std::tuple<std::int32_t, std::int64_t, __int128_t>,
                                            std::tuple<std::uint32_t, std::uint64_t, __uint128_t>>>;

template <class T>
inline constexpr T least = std::numeric_limits<T>::min();
template <class T>
inline constexpr T greatest = std::numeric_limits<T>::max();

template <class U>
[[gnu::always_inline]] constexpr U add(U a, U b) {
  return static_cast<U>(a + b);
}

template <class U>
[[gnu::always_inline]] constexpr U sub(U a, U b) {
  return static_cast<U>(a - b);
}

template <class U>
[[gnu::always_inline]] constexpr U neg(U a) {
  return sub(U{0}, a);
}

template <class U>
[[gnu::always_inline]] constexpr U mul_lo(U a, U b) {
  return static_cast<U>(1U * a * b);  // 16-bit factors would otherwise overflow as `int`.
}

template <class U>
[[gnu::always_inline]] constexpr U mad_lo(U a, U b, U c) {
  return add(mul_lo(a, b), c);
}

template <class T>
[[gnu::always_inline]] constexpr Wide<T> mul_wide(T a, T b) {
  return static_cast<Wide<T>>(a) * static_cast<Wide<T>>(b);
}

template <class T>
[[gnu::always_inline]] constexpr std::make_unsigned_t<Wide<T>> mad_wide(T a, T b, std::make_unsigned_t<Wide<T>> c) {
  return add(static_cast<decltype(c)>(mul_wide(a, b)), c);
}

template <class T>
[[gnu::always_inline]] constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
[[gnu::always_inline]] constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
[[gnu::always_inline]] constexpr T clamp(T a, T low, T high) {
  return min(max(a, low), high);
}

/// The upper half of the product.
template <class T>
[[gnu::always_inline]] constexpr T mul_hi(T a, T b) {
  return static_cast<T>(mul_wide(a, b) >> 8 * sizeof(T));
}

/// The most negative value is its own magnitude.
template <class T>
[[gnu::always_inline]] constexpr T abs(T a) {
  return a < 0 ? static_cast<T>(neg(static_cast<std::make_unsigned_t<T>>(a))) : a;
}

/// Truncates. On the H100 a zero divisor gives all ones, and the most negative value over -1 gives itself.
template <class T>
[[gnu::always_inline]] constexpr T div(T a, T b) {
  using U = std::make_unsigned_t<T>;
  const auto by_zero = static_cast<U>(b == 0);
  const auto overflows = static_cast<U>(std::is_signed_v<T> & (a == least<T>)&(b == static_cast<T>(-1)));
  const auto divisor = static_cast<T>(static_cast<U>(b) + by_zero + 2 * overflows);  // 1 in both cases.
  // Vector units divide only floats, and a quotient of doubles is close enough to truncate for up to 32 bits.
  using Quotient = std::conditional_t<sizeof(T) == 8, T, double>;
  const auto quotient = static_cast<T>(static_cast<Quotient>(a) / static_cast<Quotient>(divisor));
  return static_cast<T>(static_cast<U>(quotient) | neg(by_zero));
}

/// Takes the dividend's sign. On the H100 a zero divisor gives all ones.
template <class T>
[[gnu::always_inline]] constexpr T rem(T a, T b) {
  using U = std::make_unsigned_t<T>;
  const U remainder = sub(static_cast<U>(a), mul_lo(static_cast<U>(div(a, b)), static_cast<U>(b)));
  return static_cast<T>(remainder | neg(static_cast<U>(b == 0)));
}

}  // namespace warpemu::isa::lane
