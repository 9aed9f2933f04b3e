// What the modifiers of a floating-point instruction do to its sources and its result.
#pragma once

#include <type_traits>

#include "isa/families/per_lane.hpp"
#include "isa/lane/floating.hpp"
#include "isa/modifiers.hpp"
#include "isa/numerics/formats.hpp"
#include "isa/numerics/rounding.hpp"

namespace warpemu::isa::families {

using numerics::BFloat;
using numerics::Float16;
using numerics::Format;
using numerics::Half;

struct FloatMode {
  Rounding rounding;
  bool flush_sources;
  bool flush_result;
  bool sat;
  bool relu;
  bool satfinite;

  static FloatMode of(const Modifiers& modifiers) {
    return {modifiers.rounding, modifiers.ftz,         modifiers.ftz,
            modifiers.sat,      modifiers.has("relu"), modifiers.has("satfinite")};
  }

  [[nodiscard]] constexpr bool is_default() const {
    return (rounding == Rounding::none || rounding == Rounding::rn) &&
           !(flush_sources || flush_result || sat || relu || satfinite);
  }

  [[nodiscard]] constexpr double read(double a) const { return a; }
  [[nodiscard]] constexpr float read(float a) const { return lane::choose(flush_sources, lane::flush(a), a); }

  template <Format F>
  [[nodiscard]] constexpr float read(Float16<F> a) const {
    return numerics::decode(F, lane::blend(lane::mask_of(flush_sources), numerics::flush(F, a.bits), U32{a.bits}));
  }

  /// `.sat` and `.relu`. Their bounds are exact in every format, so they can act before the rounding or after it.
  template <class F>
  [[nodiscard]] constexpr F clamp(F a) const {
    return lane::choose(sat, lane::saturate(a), lane::choose(relu, lane::choose(a <= 0, F{0}, a), a));
  }

  /// Clamps and rounds to a format narrower than f32. A NaN becomes canonical.
  [[nodiscard]] constexpr U32 encode(Format format, float a) const {
    const U32 bits = numerics::encode(format, clamp(a), rounding, flush_result);
    const U32 overflowed = lane::mask_of((bits & format.nan()) > format.largest()) & ~lane::mask_of(lane::is_nan(a));
    return bits - (overflowed & U32{satfinite});
  }

  /// Clamps and rounds to f32. A NaN keeps its sign and leading payload.
  [[nodiscard]] constexpr float narrow(double a) const { return clamp(numerics::to_single(a, rounding, flush_result)); }
};

/// The modifiers of `min` and `max`.
struct Extremum {
  bool greater;
  bool ftz;
  bool keeps_nan;
  bool xorsign;

  static Extremum of(const Instruction& instruction) {
    return {instruction.form->mnemonic == "max", instruction.modifiers.ftz, instruction.modifiers.has("NaN"),
            instruction.modifiers.has("xorsign")};
  }

  /// Under `.xorsign.abs`, the sign of a NaN counts too.
  template <class F>
  constexpr float operator()(F first, F second) const {
    const float a = FloatMode{.flush_sources = ftz}.read(first);
    const float b = FloatMode{.flush_sources = ftz}.read(second);
    const U32 dropped = U32{xorsign} << 31;
    const auto x = lane::from_bits<float>(lane::to_bits(a) & ~dropped);
    const auto y = lane::from_bits<float>(lane::to_bits(b) & ~dropped);
    const U32 winner = lane::to_bits(lane::choose(greater, lane::fmax(x, y), lane::fmin(x, y)));
    const auto result = lane::from_bits<float>(winner | ((lane::to_bits(a) ^ lane::to_bits(b)) & dropped));
    const float kept = lane::choose(lane::is_nan(a), a, lane::choose(lane::is_nan(b), b, result));
    return lane::settle_nan(lane::choose(keeps_nan, kept, result));
  }
};

constexpr bool is_bfloat(Type type) { return type == Type::bf16 || type == Type::bf16x2; }

/// Calls `select` with a value of the C++ type that stands for one element of a floating-point type.
template <class Select>
Computation for_float(Type type, Select select) {
  if (type == Type::f32) return select(float{});
  if (type == Type::f64) return select(double{});
  return is_bfloat(type) ? select(BFloat{}) : select(Half{});
}

/// The computation for f16, bf16 or a pair of either.
template <auto OnHalf, auto OnBFloat, class... Options>
Computation for_half(Type type, Options... options) {
  if (is_bfloat(type)) return type == Type::bf16 ? per_lane<OnBFloat>(options...) : per_half<OnBFloat>(options...);
  return type == Type::f16 ? per_lane<OnHalf>(options...) : per_half<OnHalf>(options...);
}

}  // namespace warpemu::isa::families
