// Integer arithmetic. Where the low bits of a result depend only on the sources' low bits, one 64-bit function serves
// every type.
#include "isa/lane/integer.hpp"

#include "isa/families/families.hpp"
#include "isa/families/per_lane.hpp"
#include "isa/lane/bits.hpp"

namespace warpemu::isa::families {
namespace {

constexpr S32 saturate(S64 a) { return static_cast<S32>(lane::clamp<S64>(a, lane::least<S32>, lane::greatest<S32>)); }
constexpr S32 add_sat(S32 a, S32 b) { return saturate(S64{a} + b); }
constexpr S32 sub_sat(S32 a, S32 b) { return saturate(S64{a} - b); }

Computation select_add_pairs(const Instruction& /*instruction*/) { return per_half<lane::add<U16>>(); }

Computation select_mul_hi(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<lane::mul_hi<T>>(); });
}

template <class T>
constexpr U64 mad_hi(T a, T b, U64 c) {
  return static_cast<U64>(lane::mul_hi(a, b)) + c;
}

constexpr S32 mad_hi_sat(S32 a, S32 b, S32 c) { return add_sat(lane::mul_hi(a, b), c); }

Computation select_mad_hi(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<mad_hi<T>>(); });
}

Computation select_wide(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), [&]<class T>(T) -> Computation {
    if constexpr (sizeof(T) < 8) {
      return instruction.form->mnemonic == "mad" ? per_lane<lane::mad_wide<T>>() : per_lane<lane::mul_wide<T>>();
    }
    return {};
  });
}

struct Product24 {
  bool is_signed;
  bool high;
};

/// The high part is bits 47 to 16 of the product.
constexpr S32 mul24(Product24 how, U32 a, U32 b) {
  const auto factor = [&](U32 x) -> S64 { return how.is_signed ? static_cast<S32>(x << 8) >> 8 : S64{x & 0xffffff}; };
  return static_cast<S32>(factor(a) * factor(b) >> (how.high ? 16 : 0));
}

constexpr U32 mad24(Product24 how, U32 a, U32 b, U32 c) { return static_cast<U32>(mul24(how, a, b)) + c; }
constexpr S32 mad24_sat(Product24 how, U32 a, U32 b, S32 c) { return add_sat(mul24(how, a, b), c); }

template <auto Function>
Computation select_24(const Instruction& instruction) {
  return per_lane<Function>(Product24{is_signed(instruction.modifiers.type()), instruction.modifiers.has("hi")});
}

template <class T>
constexpr U64 sad(T a, T b, U64 c) {
  return c + static_cast<U64>(lane::max(a, b)) - static_cast<U64>(lane::min(a, b));
}

Computation select_sad(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<sad<T>>(); });
}

Computation select_div(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<lane::div<T>>(); });
}

Computation select_rem(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<lane::rem<T>>(); });
}

Computation select_abs(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(),
                     []<class T>(T) { return per_lane<lane::abs<std::make_signed_t<T>>>(); });
}

struct Extreme {
  bool greater;
  bool relu;
};

template <class T>
constexpr T extreme(Extreme how, T a, T b) {
  return lane::max(how.greater ? lane::max(a, b) : lane::min(a, b), how.relu ? T{0} : lane::least<T>);
}

Computation select_extreme(const Instruction& instruction) {
  const Type type = instruction.modifiers.type();
  const Extreme how{instruction.form->mnemonic == "max", instruction.modifiers.has("relu")};
  if (type == Type::u16x2) return per_half<extreme<U16>>(how);
  if (type == Type::s16x2) return per_half<extreme<S16>>(how);
  return for_integer(type, [&]<class T>(T) { return per_lane<extreme<T>>(how); });
}

struct Dot {
  bool a_signed;
  bool b_signed;
  U8 first_byte;  ///< Of b.
};

/// Element `index` of `word`, extended.
template <unsigned Width>
constexpr U32 element(U32 word, unsigned index, bool is_signed) {
  const U32 sign = is_signed ? 1U << (Width - 1) : 0;
  return ((word >> Width * index & ((1U << Width) - 1)) ^ sign) - sign;
}

template <unsigned Count>
constexpr U32 dot(Dot how, U32 a, U32 b, U32 c) {
#pragma GCC unroll 4
  for (unsigned i = 0; i < Count; ++i) {
    c += element<32 / Count>(a, i, how.a_signed) * element<8>(b, how.first_byte + i, how.b_signed);
  }
  return c;
}

template <unsigned Count>
Computation select_dot(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const U8 first_byte = modifiers.has("hi") ? 2 : 0;
  return per_lane<dot<Count>>(Dot{is_signed(modifiers.types[0]), is_signed(modifiers.types[1]), first_byte});
}

/// What an instruction with a carry adds up. Subtraction adds the complement, so the flag means *no borrow* after it.
enum class Terms : U8 { sum, difference, low_product, high_product };

struct Carry {
  bool is_read;
  bool is_written;
};

template <class T, Terms What>
constexpr std::pair<UnsignedLike<T>, UnsignedLike<T>> terms(const Row* sources, unsigned i) {
  using U = UnsignedLike<T>;
  const auto a = from_row<U>(sources[0][i]);
  const auto b = from_row<U>(sources[1][i]);
  if constexpr (What == Terms::sum) return {a, b};
  if constexpr (What == Terms::difference) return {a, lane::bit_not(b)};
  return {What == Terms::low_product ? lane::mul_lo(a, b) : static_cast<U>(lane::mul_hi<T>(a, b)),
          from_row<U>(sources[2][i])};
}

template <class T, Terms What>
void add_with_carry(const WarpValues& values) {
  constexpr unsigned flag_row = What == Terms::sum || What == Terms::difference ? 2 : 3;
  const auto carry = options_of<Carry>(values);
  Row flags;
  Row sums;
  flags.fill(What == Terms::difference);
  if (carry.is_read) flags = values.sources[flag_row];
  for (unsigned i = 0; i < warp_size; ++i) {
    const auto [x, y] = terms<T, What>(values.sources, i);
    const auto total = lane::Wide<UnsignedLike<T>>{x} + y + (flags[i] & 1);
    sums[i] = static_cast<U64>(total);
    flags[i] = static_cast<U64>(total >> 8 * sizeof(T));
  }
  values.results[0] = sums;
  if (carry.is_written) values.results[1] = flags;
}

template <Terms What>
Computation select_carry(const Instruction& instruction) {
  const Carry carry{instruction.form->reads_carry, instruction.modifiers.has("cc")};
  return for_integer(instruction.modifiers.type(), [&]<class T>(T) {
    return with_options(add_with_carry<std::conditional_t<What == Terms::high_product, T, UnsignedLike<T>>, What>,
                        carry);
  });
}

Computation select_mad_carry(const Instruction& instruction) {
  return instruction.modifiers.has("hi") ? select_carry<Terms::high_product>(instruction)
                                         : select_carry<Terms::low_product>(instruction);
}

constexpr S32 madc_hi_sat(S32 a, S32 b, S32 c, bool carry) { return saturate(S64{lane::mul_hi(a, b)} + c + carry); }

constexpr std::string_view any_type = ".type = .u16 .u32 .u64 .s16 .s32 .s64";
constexpr std::string_view carry_type = ".type = .u32 .s32 .u64 .s64";
constexpr std::string_view carry_needs = ".u64|.s64: ptx 4.3 sm_20";
constexpr Unit unit = Unit::integer;

// clang-format off
constexpr Page pages[] = {
    {.name = "add",
     .help = "`a + b`, which wraps unless `.sat` clamps it. `.cc` sets the carry flag for a later `addc`.",
     .example = "add.s32 %r3, %r1, %r2;",
     .where = any_type,
     .forms = {
         {"add.type d, a, b", "", "", unit, simply<lane::add<U64>>},
         {"add.sat.s32 d, a, b", "", "", unit, simply<add_sat>},
         {"add(.u16x2|.s16x2) d, a, b", "", "ptx 8.0 sm_90", unit, select_add_pairs},
         {"add.cc.type d, a, b", carry_type, "ptx 1.2; .u64|.s64: ptx 4.3 sm_20", unit, select_carry<Terms::sum>},
     }},
    {.name = "addc",
     .help = "`a + b` plus the carry flag. `.cc` sets the flag anew.",
     .example = "add.cc.u32 %r5, %r1, %r3;\naddc.u32 %r6, %r2, %r4;",
     .needs = "ptx 1.2",
     .forms = {
         Form{"addc.type d, a, b", any_type, "", unit, select_carry<Terms::sum>}.reading_carry(),
         Form{"addc.cc.type d, a, b", carry_type, carry_needs, unit, select_carry<Terms::sum>}.reading_carry(),
     }},
    {.name = "sub",
     .help = "`a - b`, which wraps unless `.sat` clamps it. `.cc` keeps the borrow for a later `subc`.",
     .example = "sub.s32 %r3, %r1, %r2;",
     .where = any_type,
     .forms = {
         {"sub.type d, a, b", "", "", unit, simply<lane::sub<U64>>},
         {"sub.sat.s32 d, a, b", "", "", unit, simply<sub_sat>},
         {"sub.cc.type d, a, b", carry_type, "ptx 1.3; .u64|.s64: ptx 4.3 sm_20", unit, select_carry<Terms::difference>},
     }},
    {.name = "subc",
     .help = "`a - b` less the borrow. `.cc` keeps the new borrow.",
     .example = "sub.cc.u32 %r5, %r1, %r3;\nsubc.u32 %r6, %r2, %r4;",
     .needs = "ptx 1.3",
     .forms = {
         Form{"subc.type d, a, b", any_type, "", unit, select_carry<Terms::difference>}.reading_carry(),
         Form{"subc.cc.type d, a, b", carry_type, carry_needs, unit, select_carry<Terms::difference>}.reading_carry(),
     }},
    {.name = "mul",
     .help = "The lower half of `a * b`, its upper half, or all of it in a register twice as wide.",
     .example = "mul.wide.u32 %rd1, %r1, 4;",
     .where = any_type,
     .forms = {
         {"mul.lo.type d, a, b", "", "", unit, simply<lane::mul_lo<U64>>},
         {"mul.hi.type d, a, b", "", "", unit, select_mul_hi},
         {"mul.wide.type d, a, b", ".type = .u16 .u32 .s16 .s32; d: wide", "", unit, select_wide},
     }},
    {.name = "mad",
     .help = "Adds `c` to the lower half of `a * b`, to its upper half, or to all of it. `.cc` sets the carry flag.",
     .example = "mad.lo.s32 %r4, %r1, %r2, %r3;",
     .where = any_type,
     .forms = {
         {"mad.lo.type d, a, b, c", "", "", unit, simply<lane::mad_lo<U64>>},
         {"mad.hi.type d, a, b, c", "", "", unit, select_mad_hi},
         {"mad.hi.sat.s32 d, a, b, c", "", "", unit, simply<mad_hi_sat>},
         {"mad.wide.type d, a, b, c", ".type = .u16 .u32 .s16 .s32; d, c: wide", "", unit, select_wide},
         {"mad(.lo|.hi).cc.type d, a, b, c", carry_type, "ptx 3.0 sm_20; .u64|.s64: ptx 4.3", unit, select_mad_carry},
     }},
    {.name = "madc",
     .help = "Adds `c` and the carry flag to one half of `a * b`. `.cc` sets the flag anew.",
     .example = "mad.lo.cc.u32 %r5, %r1, %r2, %r3;\nmadc.hi.u32 %r6, %r1, %r2, %r4;",
     .needs = "ptx 3.0 sm_20",
     .forms = {
         Form{"madc(.lo|.hi).type d, a, b, c", any_type, "", unit, select_mad_carry}.reading_carry(),
         Form{"madc(.lo|.hi).cc.type d, a, b, c", carry_type, carry_needs, unit, select_mad_carry}.reading_carry(),
         Form{"madc.hi.sat.s32 d, a, b, c", "", "", unit, simply<madc_hi_sat>}.reading_carry(),
     }},
    {.name = "mul24",
     .help = "Multiplies the low 24 bits of `a` and `b`, and gives the lower or upper 32 of the product's 48 bits.",
     .example = "mul24.lo.s32 %r3, %r1, %r2;",
     .forms = {
         {"mul24(.lo|.hi)(.u32|.s32) d, a, b", "", "", unit, select_24<mul24>},
     }},
    {.name = "mad24",
     .help = "Adds `c` to what `mul24` gives.",
     .example = "mad24.lo.s32 %r4, %r1, %r2, %r3;",
     .forms = {
         {"mad24(.lo|.hi)(.u32|.s32) d, a, b, c", "", "", unit, select_24<mad24>},
         {"mad24.hi.sat.s32 d, a, b, c", "", "", unit, select_24<mad24_sat>},
     }},
    {.name = "sad",
     .help = "`|a - b| + c`: one step of a sum of absolute differences.",
     .example = "sad.u32 %r3, %r1, %r2, %r3;",
     .forms = {
         {"sad.type d, a, b, c", any_type, "", unit, select_sad},
     }},
    {.name = "div",
     .help = "`a / b`, truncated towards zero. Division by zero gives all ones.",
     .example = "div.s32 %r3, %r1, %r2;",
     .forms = {
         {"div.type d, a, b", any_type, "", unit, select_div},
     }},
    {.name = "rem",
     .help = "The remainder of `a / b`, with the sign of `a`. Division by zero gives all ones.",
     .example = "rem.u32 %r2, %r1, 10;",
     .forms = {
         {"rem.type d, a, b", any_type, "", unit, select_rem},
     }},
    {.name = "abs",
     .help = "`|a|`. The most negative value stays as it is.",
     .example = "abs.s32 %r2, %r1;",
     .forms = {
         {"abs(.s16|.s32|.s64) d, a", "", "", unit, select_abs},
     }},
    {.name = "neg",
     .help = "`-a`. The most negative value stays as it is.",
     .example = "neg.s32 %r2, %r1;",
     .forms = {
         {"neg(.s16|.s32|.s64) d, a", "", "", unit, simply<lane::neg<U64>>},
     }},
    {.name = "min",
     .help = "The lesser of `a` and `b`. `.relu` turns a negative result into zero.",
     .example = "min.s32 %r3, %r1, %r2;",
     .forms = {
         {"min.type d, a, b", any_type, "", unit, select_extreme},
         {"min(.u16x2|.s16x2) d, a, b", "", "ptx 8.0 sm_90", unit, select_extreme},
         {"min.relu(.s32|.s16x2) d, a, b", "", "ptx 8.0 sm_90", unit, select_extreme},
     }},
    {.name = "max",
     .help = "The greater of `a` and `b`. `.relu` turns a negative result into zero.",
     .example = "max.s32 %r3, %r1, %r2;",
     .forms = {
         {"max.type d, a, b", any_type, "", unit, select_extreme},
         {"max(.u16x2|.s16x2) d, a, b", "", "ptx 8.0 sm_90", unit, select_extreme},
         {"max.relu(.s32|.s16x2) d, a, b", "", "ptx 8.0 sm_90", unit, select_extreme},
     }},
    {.name = "dp4a",
     .help = "Adds to `c` the dot product of the four bytes of `a` and the four bytes of `b`.",
     .example = "dp4a.s32.s32 %r3, %r1, %r2, %r3;",
     .forms = {
         {"dp4a.atype.btype d, a, b, c", ".atype = .u32 .s32; .btype = .u32 .s32; b: .btype", "ptx 5.0 sm_61", unit, select_dot<4>},
     }},
    {.name = "dp2a",
     .help = "Adds to `c` the dot product of the two halves of `a` and the two lower or upper bytes of `b`.",
     .example = "dp2a.lo.s32.s32 %r3, %r1, %r2, %r3;",
     .forms = {
         {"dp2a(.lo|.hi).atype.btype d, a, b, c", ".atype = .u32 .s32; .btype = .u32 .s32; b: .btype", "ptx 5.0 sm_61", unit, select_dot<2>},
     }},
};
// clang-format on

}  // namespace

constinit const Family integer = {"Integer arithmetic", pages};

}  // namespace warpemu::isa::families
