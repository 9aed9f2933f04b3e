// What one lane computes for the common conversions. Engines inline these, so they are free of branches.
#pragma once

#include <type_traits>

#include "isa/lane/floating.hpp"
#include "isa/lane/integer.hpp"

namespace warpemu::isa::lane {

/// What the H100 makes of a NaN: zero, unless either side has 64 bits. Then it is the top bit alone, for either sign.
template <class To, class From>
inline constexpr To nan_as_integer =
    sizeof(To) == 8 || sizeof(From) == 8 ? static_cast<To>(least<std::make_signed_t<To>>) : 0;

/// `cvt.rzi`: saturates at the limits of `To`.
template <class To, class From>
[[gnu::always_inline]] constexpr To truncate_to_integer(From a) {
  constexpr auto low = static_cast<From>(least<To>);
  constexpr From beyond = 2 * static_cast<From>((greatest<To> >> 1) + 1);
  const auto whole = static_cast<To>(choose(a < beyond, choose(a > low, a, low), From{0}));
  const To saturated = a >= beyond ? greatest<To> : 0;
  const To invalid = is_nan(a) ? nan_as_integer<To, From> : 0;
  return static_cast<To>(whole | saturated | invalid);
}

/// A float becomes an integer by `.rzi`, and anything becomes a float by `.rn`. Between f32 and f64 a NaN keeps its
/// sign and leading payload and is made quiet, on the host as on the GPU.
template <class To, class From>
[[gnu::always_inline]] constexpr To convert(From a) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return truncate_to_integer<To>(a);
  } else {
    return static_cast<To>(a);
  }
}

}  // namespace warpemu::isa::lane
