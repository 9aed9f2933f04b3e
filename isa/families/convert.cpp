// Conversions between types. The rules for NaNs and flushing were measured on an H100.
#include "isa/lane/convert.hpp"

#include "isa/families/families.hpp"
#include "isa/families/float_mode.hpp"
#include "isa/numerics/directed_double.hpp"

namespace warpemu::isa::families {
namespace {

struct IntegerType {
  U8 bits;
  bool is_signed;

  static IntegerType of(Type type) { return {static_cast<U8>(bits_of(type)), isa::is_signed(type)}; }

  [[nodiscard]] constexpr U64 mask() const { return ~U64{0} >> (64 - bits); }
  [[nodiscard]] constexpr U64 sign_bit() const { return U64{is_signed} << (bits - 1); }
  [[nodiscard]] constexpr U64 greatest() const { return mask() >> unsigned{is_signed}; }
  [[nodiscard]] constexpr S64 least() const { return static_cast<S64>(-sign_bit()); }
  [[nodiscard]] constexpr U64 extend(U64 a) const { return ((a & mask()) ^ sign_bit()) - sign_bit(); }
  [[nodiscard]] constexpr bool is_negative(U64 a) const { return (a & sign_bit()) != 0; }
};

constexpr U64 resize(IntegerType from, U64 a) { return from.extend(a); }

struct IntegerTypes {
  IntegerType to;
  IntegerType from;
};

constexpr U64 resize_sat(IntegerTypes types, U64 a) {
  const U64 value = types.from.extend(a);
  if (types.from.is_negative(a)) return static_cast<U64>(lane::max(static_cast<S64>(value), types.to.least()));
  return lane::min(value, types.to.greatest());
}

Computation select_resize(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const IntegerTypes types{IntegerType::of(modifiers.types[0]), IntegerType::of(modifiers.types[1])};
  return modifiers.sat ? per_lane<resize_sat>(types) : per_lane<resize>(types.from);
}

std::string_view needless_sat(const Instruction& instruction) {
  const auto to = IntegerType::of(instruction.modifiers.types[0]);
  const auto from = IntegerType::of(instruction.modifiers.types[1]);
  const bool fits = to.least() <= from.least() && to.greatest() >= from.greatest();
  return instruction.modifiers.sat && fits ? ".sat is not allowed where the result type holds every value of the source"
                                           : "";
}

/// `cvt.pack`: `c`, then `a`, then `b`, from the top down.
constexpr U64 pack_onto(IntegerType to, U32 a, U32 b, U64 c) {
  const auto field = [&](U32 x) { return resize_sat({to, {32, true}}, x) & to.mask(); };
  return (c << to.bits | field(a)) << to.bits | field(b);
}

constexpr U64 pack(IntegerType to, U32 a, U32 b) { return pack_onto(to, a, b, 0); }

template <auto Function>
Computation select_pack(const Instruction& instruction) {
  return per_lane<Function>(IntegerType::of(instruction.modifiers.type()));
}

/// `.ftz` touches only f32, and bf16 on its way to f32. From f32 to f16 it does nothing at all.
FloatMode mode_of(const Modifiers& modifiers) {
  FloatMode mode = FloatMode::of(modifiers);
  mode.flush_sources &= modifiers.types[1] != Type::f16 && modifiers.types[0] != Type::f16;
  mode.flush_result &= modifiers.types[0] == Type::f32;
  return mode;
}

// Out of an f64, a NaN keeps its sign and leading payload and is made quiet.
template <class To>
constexpr To from_double(FloatMode mode, double a) {
  if constexpr (std::is_same_v<To, double>) {
    return lane::settle_nan(mode.clamp(a), a);
  } else if constexpr (std::is_same_v<To, float>) {
    return mode.narrow(a);
  } else {
    constexpr Format format = To::format;
    const float odd = numerics::to_odd_single(mode.clamp(a));
    const U32 payload = lane::to_bits(odd) >> (23 - format.fraction_bits) & format.nan();
    const U32 nan = payload | (lane::to_bits(odd) >> 16 & format.sign());
    return {static_cast<U16>(lane::blend(lane::mask_of(lane::is_nan(odd)), nan, mode.encode(format, odd)))};
  }
}

// Out of the narrower types a NaN becomes canonical, except on its way to f64 without `.ftz`.
template <class To>
constexpr To from_single(FloatMode mode, float a) {
  if constexpr (std::is_same_v<To, double>) {
    return lane::choose(mode.flush_sources, lane::settle_nan(mode.clamp(a)), mode.clamp(a));
  } else if constexpr (std::is_same_v<To, float>) {
    return lane::settle_nan(mode.clamp(a));
  } else {
    return {static_cast<U16>(mode.encode(To::format, a))};
  }
}

template <class To>
constexpr To write(FloatMode mode, auto value) {
  if constexpr (std::is_same_v<decltype(value), double>) {
    return from_double<To>(mode, value);
  } else {
    return from_single<To>(mode, value);
  }
}

template <class To, class From>
constexpr To float_to_float(FloatMode mode, From a) {
  return write<To>(mode, mode.read(a));
}

template <class F>
constexpr F float_to_integral(FloatMode mode, F a) {
  return write<F>(mode, numerics::to_integral(mode.read(a), mode.rounding));
}

constexpr U64 move(U64 a) { return a; }
constexpr float shift_bfloat(BFloat a) { return numerics::decode(numerics::bf16, a.bits); }

Computation select_float_to_float(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const Type to = modifiers.types[0];
  const Type from = modifiers.types[1];
  if (!modifiers.ftz && !modifiers.sat) {
    // These two are no arithmetic, so a NaN stays as it is.
    if (to == from && bits_of(to) >= 32) return per_lane<move>();
    if (to == Type::f32 && from == Type::bf16) return per_lane<shift_bfloat>();
  }
  return for_float(to, [&]<class To>(To) {
    return for_float(from, [&]<class From>(From) { return per_lane<float_to_float<To, From>>(mode_of(modifiers)); });
  });
}

Computation select_integral(const Instruction& instruction) {
  const FloatMode mode = mode_of(instruction.modifiers);
  return for_float(instruction.modifiers.type(), [&]<class F>(F) { return per_lane<float_to_integral<F>>(mode); });
}

template <class To, class From>
constexpr To float_to_integer(FloatMode mode, From a) {
  return lane::truncate_to_integer<To>(numerics::to_integral(mode.read(a), mode.rounding));
}

Computation select_float_to_integer(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const auto select = [&]<class To>(To) {
    return for_float(modifiers.types[1],
                     [&]<class From>(From) { return per_lane<float_to_integer<To, From>>(mode_of(modifiers)); });
  };
  if (modifiers.type() == Type::u8) return select(U8{});
  if (modifiers.type() == Type::s8) return select(S8{});
  return for_integer(modifiers.type(), select);
}

struct FromInteger {
  FloatMode mode;
  IntegerType from;
};

/// Unlike a cast, this vectorises at every CPU level.
constexpr double exactly(U32 a) { return lane::from_bits<double>(lane::to_bits(0x1p52) | a) - 0x1p52; }

/// Exact, or rounded to odd when it has more than 53 bits.
constexpr double odd_double(IntegerType type, U64 a) {
  const U64 value = type.extend(a);
  const U32 bias = U32{type.is_signed} << 31;
  const double high = exactly(static_cast<U32>(value >> 32) + bias) - exactly(bias);
  return numerics::odd_sum(high * 0x1p32, exactly(static_cast<U32>(value)), Rounding::rn);
}

template <class To>
constexpr To integer_to_float(FromInteger how, U64 a) {
  return from_double<To>(how.mode, odd_double(how.from, a));
}

double long_to_double(FromInteger how, U64 a) {
  const bool negative = how.from.is_negative(a);
  return how.mode.clamp(numerics::integer_to_double(negative, negative ? -a : a, how.mode.rounding));
}

Computation select_integer_to_float(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const FromInteger how{mode_of(modifiers), IntegerType::of(modifiers.types[1])};
  if (modifiers.type() == Type::f64 && how.from.bits == 64) return per_lane<long_to_double>(how);
  return for_float(modifiers.type(), [&]<class To>(To) { return per_lane<integer_to_float<To>>(how); });
}

constexpr unsigned tf32_padding = 13;

constexpr U32 to_tf32(FloatMode mode, float a) { return mode.encode(numerics::tf32, a) << tf32_padding; }

/// `.rna` is integer arithmetic on the bits, which cuts a NaN's payload short and may so leave an infinity.
constexpr U32 to_tf32_away(FloatMode mode, float a) {
  const U32 cut = (lane::to_bits(a) >> tf32_padding) - U32{mode.satfinite};
  return lane::blend(lane::mask_of(lane::is_nan(a)), cut << tf32_padding, to_tf32(mode, a));
}

template <auto Function>
Computation with_mode(const Instruction& instruction) {
  return per_lane<Function>(FloatMode::of(instruction.modifiers));
}

/// `a` goes to the upper half.
template <Format To>
constexpr U32 pair_from_singles(FloatMode mode, float a, float b) {
  return mode.encode(To, a) * 2 * To.sign() | mode.encode(To, b);
}

template <Format To, Format From>
constexpr U32 pair_from_pair(FloatMode mode, U32 a) {
  return pair_from_singles<To>(mode, numerics::decode(From, a / (2 * From.sign())), numerics::decode(From, a));
}

using numerics::bf16, numerics::e4m3, numerics::e5m2, numerics::f16;

constexpr std::string_view fp8_needs = "ptx 7.8 sm_89";
constexpr Unit unit = Unit::conversion;

// clang-format off
constexpr Page pages[] = {
    {.name = "cvt",
     .help = "Converts `a` from the second type to the first. `.rnd` rounds to a float, and `.irnd` to a whole number. "
             "An integer is cut to fit unless `.sat` clamps it; a float always clamps to an integer's range, and under "
             "`.sat` to [0, 1]. `.relu` turns a negative result into zero, and `.satfinite` an infinity into the "
             "largest number. In a pair, `a` goes to the upper half.",
     .example = "cvt.rn.f32.s32 %f1, %r1;\ncvt.rzi.s32.f32 %r2, %f1;\ncvt.u64.u32 %rd1, %r2;",
     .where = ".int = .u8 .s8 .u16 .s16 .u32 .s32 .u64 .s64; d: wider; a, b: .from wider",
     .needs = ".ftz: ptx 1.4",
     .forms = {
         Form{"cvt{.sat}.int.from d, a", ".from = .int; a: .from wider special", "", Unit::integer, select_resize}.unless(needless_sat),

         {"cvt.rnd{.ftz}{.sat}.f32.from d, a", ".from = .int", "", unit, select_integer_to_float},
         {"cvt.rnd{.sat}(.f16|.f64).from d, a", ".from = .int", "", unit, select_integer_to_float},
         {"cvt.rnd.bf16.from d, a", ".from = .int; d: bf16; a: .from", "ptx 7.8 sm_90", unit, select_integer_to_float},

         {"cvt.irnd{.ftz}{.sat}.int.from d, a", ".from = .f32", "", unit, select_float_to_integer},
         {"cvt.irnd{.sat}.int.from d, a", ".from = .f16 .f64", "", unit, select_float_to_integer},
         {"cvt.irnd.int.bf16 d, a", "d: .int; a: bf16", "ptx 7.8 sm_90", unit, select_float_to_integer},

         {"cvt.irnd{.ftz}{.sat}.f32.from d, a", ".from = .f32", "", unit, select_integral},
         {"cvt.irnd{.sat}.f64.from d, a", ".from = .f64", "", unit, select_integral},
         {"cvt.irnd{.sat}.f16.from d, a", ".from = .f16", "", unit, select_integral},
         {"cvt.irnd.bf16.bf16 d, a", "d, a: bf16", "ptx 7.8 sm_90", unit, select_integral},

         {"cvt{.ftz}{.sat}.f64.from d, a", ".from = .f32", "", unit, select_float_to_float},
         {"cvt{.sat}.f64.from d, a", ".from = .f16 .f64", "", unit, select_float_to_float},
         {"cvt{.rnd}.to.bf16 d, a", ".to = .f16 .f64; d: .to; a: bf16", "ptx 7.8 sm_90", unit, select_float_to_float},
         {"cvt.rnd{.ftz}{.sat}.f32.from d, a", ".from = .f64", "", unit, select_float_to_float},
         {"cvt{.ftz}{.sat}.f32.from d, a", ".from = .f16 .f32", "", unit, select_float_to_float},
         {"cvt{.rnd}{.ftz}.f32.bf16 d, a", "d: f32; a: bf16", "ptx 7.1 sm_80; .ftz: ptx 7.8 sm_90", unit, select_float_to_float},
         {"cvt.rnd{.sat}.f16.from d, a", ".from = .f64", "", unit, select_float_to_float},
         {"cvt.rnd{.ftz}{.sat}.f16.from d, a", ".from = .f32", "", unit, select_float_to_float},
         {"cvt(.rn|.rz){.relu}{.satfinite}.f16.from d, a", ".from = .f32", ".relu: ptx 7.0 sm_80; .satfinite: ptx 8.1 sm_70", unit, select_float_to_float},
         {"cvt{.sat}.f16.from d, a", ".from = .f16", "", unit, select_float_to_float},
         {"cvt.rnd.bf16.f64 d, a", "d: bf16; a: f64", "ptx 7.8 sm_90", unit, select_float_to_float},
         {"cvt.rnd{.ftz}.bf16.f32 d, a", "d: bf16; a: f32", "ptx 7.0 sm_80", unit, select_float_to_float},
         {"cvt(.rn|.rz){.relu}{.satfinite}.bf16.f32 d, a", "d: bf16; a: f32", "ptx 7.0 sm_80; .satfinite: ptx 8.1", unit, select_float_to_float},
         {"cvt{.rnd}.bf16.f16 d, a", "d: bf16; a: f16", "ptx 7.8 sm_90", unit, select_float_to_float},
         {"cvt.bf16.bf16 d, a", "d, a: bf16", "ptx 7.8 sm_90", unit, select_float_to_float},

         {"cvt(.rn|.rz){.relu}.tf32.f32 d, a", "d: tf32; a: f32", "ptx 7.8 sm_90", unit, with_mode<to_tf32>},
         {"cvt.rna{.satfinite}.tf32.f32 d, a", "d: tf32; a: f32", "ptx 7.0 sm_80; .satfinite: ptx 8.1", unit, with_mode<to_tf32_away>},

         {"cvt(.rn|.rz){.relu}{.satfinite}.f16x2.from d, a, b", ".from = .f32", "ptx 7.0 sm_80; .satfinite: ptx 8.1", unit, with_mode<pair_from_singles<f16>>},
         {"cvt(.rn|.rz){.relu}{.satfinite}.bf16x2.f32 d, a, b", "d: bf16x2; a, b: f32", "ptx 7.0 sm_80; .satfinite: ptx 8.1", unit, with_mode<pair_from_singles<bf16>>},
         {"cvt.rn.satfinite{.relu}.e4m3x2.f32 d, a, b", "d: e4m3x2; a, b: f32", fp8_needs, unit, with_mode<pair_from_singles<e4m3>>},
         {"cvt.rn.satfinite{.relu}.e5m2x2.f32 d, a, b", "d: e5m2x2; a, b: f32", fp8_needs, unit, with_mode<pair_from_singles<e5m2>>},
         {"cvt.rn.satfinite{.relu}.e4m3x2.f16x2 d, a", "d: e4m3x2; a: f16x2", fp8_needs, unit, with_mode<pair_from_pair<e4m3, f16>>},
         {"cvt.rn.satfinite{.relu}.e5m2x2.f16x2 d, a", "d: e5m2x2; a: f16x2", fp8_needs, unit, with_mode<pair_from_pair<e5m2, f16>>},
         {"cvt.rn{.relu}.f16x2.e4m3x2 d, a", "d: f16x2; a: e4m3x2", fp8_needs, unit, with_mode<pair_from_pair<f16, e4m3>>},
         {"cvt.rn{.relu}.f16x2.e5m2x2 d, a", "d: f16x2; a: e5m2x2", fp8_needs, unit, with_mode<pair_from_pair<f16, e5m2>>},
     }},
    {.name = "cvt.pack",
     .help = "Clamps `a` and `b` to a narrow type and packs them, `b` lowest. The low bits of `c` fill the rest.",
     .example = "cvt.pack.sat.u8.s32.b32 %r3, %r1, %r2, 0;",
     .where = "d: u32 wider; a, b: s32 wider",
     .needs = "ptx 6.5 sm_72",
     .forms = {
         {"cvt.pack.sat(.u16|.s16).s32 d, a, b", "", "", unit, select_pack<pack>},
         {"cvt.pack.sat(.u8|.s8|.u4|.s4|.u2|.s2).s32.b32 d, a, b, c", "c: b32 wider", ".u4|.s4|.u2|.s2: sm_75", unit, select_pack<pack_onto>},
     }},
};
// clang-format on

}  // namespace

constinit const Family convert = {"Conversions", pages};

}  // namespace warpemu::isa::families
