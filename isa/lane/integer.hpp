// What one lane computes for the common integer instructions. Engines inline these, so they are free of branches.
// `U` is unsigned, since wrapping arithmetic is the same for both signs; `T` carries the instruction's sign.
#pragma once

#include <cstdint>
#include <type_traits>

namespace warpemu::isa::lane {

/// The type of twice the width and the same sign, for `T` of 16 or 32 bits.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 2, std::int32_t, std::int64_t>,
                                std::conditional_t<sizeof(T) == 2, std::uint32_t, std::uint64_t>>;

template <class U>
constexpr U add(U a, U b) {
  return static_cast<U>(a + b);
}

template <class U>
constexpr U sub(U a, U b) {
  return static_cast<U>(a - b);
}

template <class U>
constexpr U neg(U a) {
  return sub(U{0}, a);
}

template <class U>
constexpr U mul_lo(U a, U b) {
  return static_cast<U>(1U * a * b);  // 16-bit factors would otherwise overflow as `int`.
}

template <class U>
constexpr U mad_lo(U a, U b, U c) {
  return add(mul_lo(a, b), c);
}

template <class T>
constexpr Wide<T> mul_wide(T a, T b) {
  return static_cast<Wide<T>>(a) * static_cast<Wide<T>>(b);
}

template <class T>
constexpr std::make_unsigned_t<Wide<T>> mad_wide(T a, T b, std::make_unsigned_t<Wide<T>> c) {
  return add(static_cast<decltype(c)>(mul_wide(a, b)), c);
}

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

}  // namespace warpemu::isa::lane
