// What one lane computes for f32 and f64 when it rounds to nearest. Engines inline these, so they are free of branches.
// They expect the host's default floating-point state. The rules for NaNs and flushing were measured on an H100.
#pragma once

#include "isa/lane/float_bits.hpp"

namespace warpemu::isa::lane {

/// What an invalid operation gives. For f32 it is the canonical NaN, the only one that arithmetic produces.
template <class F>
inline constexpr F default_nan = from_bits<F>(static_cast<BitsOf<F>>(is_single<F> ? 0x7fffffff : 0xfff8000000000000));

/// Replaces a NaN `result` with the hardware's. For f64 that is the first NaN among `sources`, made quiet.
template <class F, class... Sources>
[[gnu::always_inline]] constexpr F settle_nan(F result, Sources... sources) {
  F nan = default_nan<F>;
  if constexpr (!is_single<F> && sizeof...(sources) > 0) {
    const F ordered[] = {sources...};
#pragma GCC unroll 3
    for (unsigned i = sizeof...(sources); i > 0; --i) nan = choose(is_nan(ordered[i - 1]), ordered[i - 1], nan);
    nan = from_bits<F>(to_bits(nan) | quiet_bit<F>);
  }
  return choose(is_nan(result), nan, result);
}

template <class F>
[[gnu::always_inline]] constexpr F fadd(F a, F b) {
  return settle_nan(a + b, a, b);
}

template <class F>
[[gnu::always_inline]] constexpr F fsub(F a, F b) {
  return settle_nan(a - b, a, b);
}

template <class F>
[[gnu::always_inline]] constexpr F fmul(F a, F b) {
  return settle_nan(a * b, a, b);
}

template <class F>
[[gnu::always_inline]] inline F ffma(F a, F b, F c) {
  if constexpr (is_single<F>) {
    return settle_nan(__builtin_fmaf(a, b, c));
  } else {
    return settle_nan(__builtin_fma(a, b, c), a, b, c);
  }
}

template <class F>
[[gnu::always_inline]] constexpr F fdiv(F a, F b) {
  return settle_nan(a / b, a, b);
}

template <class F>
[[gnu::always_inline]] constexpr F frcp(F a) {
  return settle_nan(1 / a, a);
}

template <class F>
[[gnu::always_inline]] inline F fsqrt(F a) {
  if constexpr (is_single<F>) {
    return settle_nan(__builtin_sqrtf(a));
  } else {
    return settle_nan(__builtin_sqrt(a), a);
  }
}

/// Arithmetic, not a bit operation: a NaN does not change its sign.
template <class F>
[[gnu::always_inline]] constexpr F fneg(F a) {
  return settle_nan(-a, a);
}

/// Arithmetic, not a bit operation: an f64 NaN keeps its sign.
template <class F>
[[gnu::always_inline]] constexpr F fabs(F a) {
  return settle_nan(magnitude(a), a);
}

/// A number wins over a NaN, and -0 is less than +0.
template <class F>
[[gnu::always_inline]] constexpr F fmin(F a, F b) {
  const F lesser = choose(is_nan(a), b, choose(b < a, b, a));
  return settle_nan(choose(a == b, from_bits<F>(to_bits(a) | to_bits(b)), lesser), a);
}

/// A number wins over a NaN, and +0 is greater than -0.
template <class F>
[[gnu::always_inline]] constexpr F fmax(F a, F b) {
  const F greater = choose(is_nan(a), b, choose(b > a, b, a));
  return settle_nan(choose(a == b, from_bits<F>(to_bits(a) & to_bits(b)), greater), a);
}

/// `.sat`: clamps to [0, 1]. NaN and -0 become +0.
template <class F>
[[gnu::always_inline]] constexpr F saturate(F a) {
  return choose(a > 1, F{1}, choose(a > 0, a, F{0}));
}

/// `.ftz` on a source, or on a result that is exact: a subnormal becomes a zero of its sign.
[[gnu::always_inline]] constexpr float flush(float a) {
  return choose(magnitude(a) < least_normal<float>, from_bits<float>(to_bits(a) & sign_bit<float>), a);
}

/// `.ftz` on a rounded result. It is flushed when it would be subnormal after rounding with an unbounded exponent,
/// which shows in `doubled`: the same operation, scaled by two before it rounds.
[[gnu::always_inline]] constexpr float flush_result(float result, float doubled) {
  const bool tiny = magnitude(doubled) < 2 * least_normal<float>;
  return choose(tiny, from_bits<float>(to_bits(result) & sign_bit<float>), result);
}

// A sum near the subnormal range is exact.
[[gnu::always_inline]] constexpr float fadd_ftz(float a, float b) { return flush(fadd(flush(a), flush(b))); }
[[gnu::always_inline]] constexpr float fsub_ftz(float a, float b) { return flush(fsub(flush(a), flush(b))); }

// Where doubling a source overflows, the result is zero or far from the subnormal range.
[[gnu::always_inline]] constexpr float fmul_ftz(float a, float b) {
  return flush_result(fmul(flush(a), flush(b)), 2 * flush(a) * flush(b));
}

[[gnu::always_inline]] inline float ffma_ftz(float a, float b, float c) {
  return flush_result(ffma(flush(a), flush(b), flush(c)), __builtin_fmaf(2 * flush(a), flush(b), 2 * flush(c)));
}

[[gnu::always_inline]] constexpr float fdiv_ftz(float a, float b) {
  return flush_result(fdiv(flush(a), flush(b)), 2 * flush(a) / flush(b));
}

}  // namespace warpemu::isa::lane
