// What one lane computes for the common logic and shift instructions. Engines inline these.
#pragma once

#include <cstdint>
#include <type_traits>

namespace warpemu::isa::lane {

template <class U>
constexpr U bit_and(U a, U b) {
  return a & b;
}

template <class U>
constexpr U bit_or(U a, U b) {
  return a | b;
}

template <class U>
constexpr U bit_xor(U a, U b) {
  return a ^ b;
}

template <class U>
constexpr U bit_not(U a) {
  return static_cast<U>(~a);
}

/// A count beyond the width shifts everything out.
template <class U>
constexpr U shl(U a, std::uint32_t count) {
  constexpr std::uint32_t width = 8 * sizeof(U);
  const auto shifted = static_cast<U>(a << (count & (width - 1)));
  return count < width ? shifted : U{0};
}

/// Arithmetic for signed `T`. A count beyond the width shifts everything out.
template <class T>
constexpr T shr(T a, std::uint32_t count) {
  constexpr std::uint32_t width = 8 * sizeof(T);
  if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(a >> (count < width ? count : width - 1));
  } else {
    const auto shifted = static_cast<T>(a >> (count & (width - 1)));
    return count < width ? shifted : T{0};
  }
}

}  // namespace warpemu::isa::lane
