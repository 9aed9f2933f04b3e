// What one lane computes for the common logic and shift instructions. Engines inline these.
#pragma once

#include <cstdint>
#include <type_traits>

namespace warpemu::isa::lane {

template <class U>
[[gnu::always_inline]] constexpr U bit_and(U a, U b) {
  return a & b;
}

template <class U>
[[gnu::always_inline]] constexpr U bit_or(U a, U b) {
  return a | b;
}

template <class U>
[[gnu::always_inline]] constexpr U bit_xor(U a, U b) {
  return a ^ b;
}

template <class U>
[[gnu::always_inline]] constexpr U bit_not(U a) {
  return static_cast<U>(~a);
}

/// A count beyond the width shifts everything out.
template <class U>
[[gnu::always_inline]] constexpr U shl(U a, std::uint32_t count) {
  constexpr std::uint32_t width = 8 * sizeof(U);
  const auto shifted = static_cast<U>(a << (count & (width - 1)));
  return count < width ? shifted : U{0};
}

/// Arithmetic for signed `T`. A count beyond the width shifts everything out.
template <class T>
[[gnu::always_inline]] constexpr T shr(T a, std::uint32_t count) {
  constexpr std::uint32_t width = 8 * sizeof(T);
  if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(a >> (count < width ? count : width - 1));
  } else {
    const auto shifted = static_cast<T>(a >> (count & (width - 1)));
    return count < width ? shifted : T{0};
  }
}

/// `shf.l.wrap`: the upper word of `high:low` shifted left.
[[gnu::always_inline]] constexpr std::uint32_t funnel_left_wrap(std::uint32_t low, std::uint32_t high,
                                                                std::uint32_t count) {
  return high << (count & 31) | low >> 1 >> (~count & 31);
}

/// `shf.r.wrap`: the lower word of `high:low` shifted right.
[[gnu::always_inline]] constexpr std::uint32_t funnel_right_wrap(std::uint32_t low, std::uint32_t high,
                                                                 std::uint32_t count) {
  return low >> (count & 31) | high << 1 << (~count & 31);
}

/// The bits of `ones` where `mask` is set, and those of `zeros` elsewhere.
template <class U>
[[gnu::always_inline]] constexpr U blend(U mask, U ones, U zeros) {
  return static_cast<U>(zeros ^ (mask & (ones ^ zeros)));
}

/// All ones or all zeros. Conditions that are combined as masks vectorise, where combined `bool`s often do not.
template <class U = std::uint32_t>
[[gnu::always_inline]] constexpr U mask_of(bool condition) {
  return U{0} - static_cast<U>(condition);
}

/// Bit `index` of `a`, copied to every position.
[[gnu::always_inline]] constexpr std::uint32_t spread_bit(std::uint32_t a, unsigned index) {
  return 0U - (a >> index & 1);
}

/// Each bit of the result is bit `4a + 2b + c` of `table`.
[[gnu::always_inline]] constexpr std::uint32_t lop3(std::uint32_t a, std::uint32_t b, std::uint32_t c,
                                                    std::uint32_t table) {
  const std::uint32_t neither = blend(c, spread_bit(table, 1), spread_bit(table, 0));
  const std::uint32_t only_b = blend(c, spread_bit(table, 3), spread_bit(table, 2));
  const std::uint32_t only_a = blend(c, spread_bit(table, 5), spread_bit(table, 4));
  const std::uint32_t both = blend(c, spread_bit(table, 7), spread_bit(table, 6));
  return blend(a, blend(b, both, only_a), blend(b, only_b, neither));
}

}  // namespace warpemu::isa::lane
