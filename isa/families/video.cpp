// The video instructions: arithmetic on bytes and half-words picked out of registers.
//
// Cards since Maxwell run them as sequences that the driver's compiler writes, and for some scalar forms those depart
// from the PTX manual. warpemu follows what an H100 computes; each departure is noted where it applies.
#include <array>

#include "isa/families/families.hpp"
#include "isa/families/per_lane.hpp"
#include "isa/families/relations.hpp"
#include "isa/lane/bits.hpp"
#include "isa/lane/integer.hpp"

namespace warpemu::isa::families {
namespace {

enum class Operation : U8 { add, sub, absdiff, min, max, average, shift_left, shift_right, set };
enum class Secondary : U8 { none, add, min, max };

/// What the mnemonic and the modifiers say.
struct Arithmetic {
  Operation operation;
  Secondary secondary;
  Relations relations : 4;
  bool d_signed : 1;
  bool a_signed : 1;
  bool b_signed : 1;
  bool sat : 1;
  bool clamps_count : 1;
};

Operation operation_of(std::string_view mnemonic) {
  // In the order of `Operation`.
  constexpr std::array names = {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vavrg", "vshl", "vshr", "vset"};
  const auto* found = std::ranges::find_if(names, [&](const char* name) { return mnemonic.starts_with(name); });
  return static_cast<Operation>(found - names.begin());
}

Secondary secondary_of(const Modifiers& modifiers) {
  if (modifiers.has("min")) return Secondary::min;
  if (modifiers.has("max")) return Secondary::max;
  return modifiers.has("add") ? Secondary::add : Secondary::none;
}

Arithmetic arithmetic_of(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const Operation operation = operation_of(instruction.form->mnemonic);
  const std::size_t a = operation == Operation::set ? 0 : 1;  // `vset` names no result type.
  return {.operation = operation,
          .secondary = secondary_of(modifiers),
          .relations = relations_under(modifiers.compare),
          .d_signed = is_signed(modifiers.types[0]),
          .a_signed = is_signed(modifiers.types[a]),
          .b_signed = is_signed(modifiers.types[a + 1]),
          .sat = modifiers.sat,
          .clamps_count = modifiers.has("clamp")};
}

constexpr S64 extend(U64 value, unsigned width, bool is_signed) {
  const U64 top = value << (64 - width);
  return is_signed ? static_cast<S64>(top) >> (64 - width) : static_cast<S64>(top >> (64 - width));
}

constexpr S64 greatest(unsigned width, bool is_signed) { return (S64{1} << (width - is_signed)) - 1; }

constexpr S64 saturate(S64 value, unsigned width, bool is_signed) {
  return lane::clamp<S64>(value, is_signed ? ~greatest(width, true) : 0, greatest(width, is_signed));
}

constexpr S64 apply(Arithmetic how, S64 a, S64 b) {
  const S64 count = how.clamps_count ? lane::min<S64>(b, 32) : b & 31;
  switch (how.operation) {
    case Operation::add: return a + b;
    case Operation::sub: return a - b;
    case Operation::absdiff: return lane::abs(a - b);
    case Operation::min: return lane::min(a, b);
    case Operation::max: return lane::max(a, b);
    case Operation::average: return (a + b + S64{a + b >= 0}) >> 1;
    case Operation::shift_left: return a << count;
    case Operation::shift_right: return a >> count;
    case Operation::set: return S64{holds(how.relations, a, b)};
  }
  return 0;
}

/// A byte, a half-word or all of a register.
struct Part {
  U8 position : 5;
  U8 bytes : 3;

  static Part of(const Operand& operand) {
    if (operand.selector[0] == 0) return {0, 4};
    const U8 bytes = operand.selector[0] == 'b' ? 1 : 2;
    return {static_cast<U8>(8 * bytes * (operand.selector[1] - '0')), bytes};
  }

  [[nodiscard]] constexpr unsigned width() const { return 8U * bytes; }
  [[nodiscard]] constexpr S64 read(U32 word, bool is_signed) const {
    return extend(word >> position, width(), is_signed);
  }
};

constexpr U32 insert(U32 word, S64 value, unsigned position, unsigned width) {
  return lane::blend(static_cast<U32>(greatest(width, false) << position), static_cast<U32>(value) << position, word);
}

struct Scalar {
  Arithmetic how;
  Part d;
  Part a;
  Part b;
};

constexpr bool is_shift(Operation operation) {
  return operation == Operation::shift_left || operation == Operation::shift_right;
}

constexpr S64 saturate_scalar(Scalar form, S64 value) {
  const Arithmetic how = form.how;
  // A shift keeps 34 bits, and clamps to a whole word even when it is merged.
  if (is_shift(how.operation)) return saturate(extend(value, 34, true), 32, how.d_signed);
  // Before a merge, a negative value counts as too large.
  if (form.d.width() < 32) return static_cast<S64>(lane::min<U64>(value, greatest(form.d.width(), how.d_signed)));
  // An unsigned word is not clamped at the top.
  return how.d_signed ? saturate(value, 32, true) : lane::max<S64>(value, 0);
}

/// Both sides are compared in 64 bits, by the sign of the result type. A sum, a difference or a clamped shift is first
/// cut to a signed word.
constexpr bool is_below(Arithmetic how, S64 value, U32 c) {
  const bool is_sum = how.operation == Operation::add || how.operation == Operation::sub;
  if (is_sum || (how.sat && is_shift(how.operation))) value = static_cast<S32>(value);
  return how.d_signed ? value < static_cast<S32>(c) : static_cast<U64>(value) < c;
}

constexpr U32 scalar_with(Scalar form, U32 a, U32 b, U32 c) {
  const Arithmetic how = form.how;
  S64 value = apply(how, form.a.read(a, how.a_signed), form.b.read(b, how.b_signed));
  if (how.sat) value = saturate_scalar(form, value);
  switch (how.secondary) {
    case Secondary::add: return static_cast<U32>(value) + c;
    case Secondary::min: return is_below(how, value, c) ? static_cast<U32>(value) : c;
    case Secondary::max: return is_below(how, value, c) ? c : static_cast<U32>(value);
    case Secondary::none: break;
  }
  // `d.h1` takes the value's upper half, not its lower.
  const bool upper_half = form.d.width() == 16 && form.d.position == 16;
  return insert(c, upper_half ? value >> 16 : value, form.d.position, form.d.width());
}

constexpr U32 scalar(Scalar form, U32 a, U32 b) { return scalar_with(form, a, b, 0); }

Computation select_scalar(const Instruction& instruction) {
  const auto& operands = instruction.operands;
  const Scalar form{arithmetic_of(instruction), Part::of(operands[0]), Part::of(operands[1]), Part::of(operands[2])};
  return operands.size() == 4 ? per_lane<scalar_with>(form) : per_lane<scalar>(form);
}

struct MultiplyAdd {
  Part a;
  Part b;
  U8 shift;
  bool a_signed : 1;
  bool b_signed : 1;
  bool negates_product : 1;
  bool negates_c : 1;
  bool plus_one : 1;
  bool sat : 1;
};

/// Whole words count as signed, whatever their types. The types and negations decide only how the result is clamped.
constexpr U32 vmad(MultiplyAdd form, U32 a, U32 b, S32 c) {
  const S64 product =
      S64{static_cast<S32>(form.a.read(a, form.a_signed))} * static_cast<S32>(form.b.read(b, form.b_signed));
  const S64 sum = (form.negates_product ? -product : product) + (form.negates_c ? -S64{c} : c) + S64{form.plus_one};
  const bool is_signed = form.a_signed || form.b_signed || form.negates_product || form.negates_c;
  const S64 scaled = is_signed ? sum >> form.shift : static_cast<S64>(static_cast<U64>(sum) >> form.shift);
  return static_cast<U32>(form.sat ? saturate(scaled, 32, is_signed) : scaled);
}

Computation select_vmad(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const auto& operands = instruction.operands;
  return per_lane<vmad>(MultiplyAdd{.a = Part::of(operands[1]),
                                    .b = Part::of(operands[2]),
                                    .shift = static_cast<U8>(7 * modifiers.has("shr7") + 15 * modifiers.has("shr15")),
                                    .a_signed = is_signed(modifiers.types[1]),
                                    .b_signed = is_signed(modifiers.types[2]),
                                    .negates_product = operands[1].negated != operands[2].negated,
                                    .negates_c = operands[3].negated,
                                    .plus_one = modifiers.has("po"),
                                    .sat = modifiers.sat});
}

std::string_view negates_both(const Instruction& instruction) {
  const auto& operands = instruction.operands;
  return operands[1].negated != operands[2].negated && operands[3].negated
             ? "the product or c may be negated, but not both"
             : "";
}

struct Simd {
  Arithmetic how;
  U32 a_picks : 12;  ///< Three bits an element: which element of `b:a` it is.
  U32 b_picks : 12;
  U32 written : 4;
};

template <unsigned Count>
constexpr U32 simd(Simd form, U32 a, U32 b, U32 c) {
  constexpr unsigned width = 32 / Count;
  const Arithmetic how = form.how;
  for (unsigned i = 0; i < Count; ++i) {
    if ((form.written >> i & 1) == 0) continue;
    const auto pick = [&](U32 picks, bool is_signed) {
      return extend((U64{b} << 32 | a) >> width * (picks >> 3 * i & 7), width, is_signed);
    };
    S64 value = apply(how, pick(form.a_picks, how.a_signed), pick(form.b_picks, how.b_signed));
    if (how.sat) value = saturate(value, width, how.d_signed);
    c = how.secondary == Secondary::add ? c + static_cast<U32>(value) : insert(c, value, width * i, width);
  }
  return c;
}

/// The digits of an operand's selector, highest element first.
std::string_view digits_of(const Operand& operand, std::string_view by_default) {
  return operand.selector[0] == 0 ? by_default : &operand.selector[1];
}

U32 picks_of(std::string_view digits) {
  U32 picks = 0;
  for (const char digit : digits) picks = picks << 3 | (digit - '0');
  return picks;
}

template <unsigned Count>
Computation select_simd(const Instruction& instruction) {
  constexpr std::string_view of_a = Count == 2 ? "10" : "3210";
  constexpr std::string_view of_b = Count == 2 ? "32" : "7654";
  const auto& operands = instruction.operands;
  Simd form{arithmetic_of(instruction), picks_of(digits_of(operands[1], of_a)), picks_of(digits_of(operands[2], of_b)),
            0};
  for (const char digit : digits_of(operands[0], of_a)) form.written |= 1U << (digit - '0');
  return per_lane<simd<Count>>(form);
}

constexpr std::string_view scalars =
    ".dtype = .u32 .s32; .atype = .u32 .s32; .btype = .u32 .s32; .sel = .b[0-3] .h[0-1]; .op = .add .min .max; "
    ".mode = .clamp .wrap; .cmp = .eq .ne .lt .le .gt .ge";
constexpr std::string_view pairs =
    ".dtype = .u32 .s32; .atype = .u32 .s32; .btype = .u32 .s32; .sel = .h[0-3][0-3]; .mask = .h0 .h1 .h10; "
    ".cmp = .eq .ne .lt .le .gt .ge; a, b, c: register";
constexpr std::string_view quads =
    ".dtype = .u32 .s32; .atype = .u32 .s32; .btype = .u32 .s32; .sel = .b[0-7][0-7][0-7][0-7]; "
    ".mask = .b[0-3] .b10 .b2[0-1] .b3[0-2] .b210 .b310 .b32[0-1] .b3210; .cmp = .eq .ne .lt .le .gt .ge; "
    "a, b, c: register";
constexpr std::string_view scalar_needs = "ptx 2.0 sm_20";
constexpr std::string_view simd_needs = "ptx 3.0 sm_30";
constexpr Unit unit = Unit::integer;

// clang-format off
constexpr Page pages[] = {
    {.name = "vadd",
     .help = "`a + b`, where a selector picks a byte or half-word of either. `.op` then combines the result with `c`, or "
             "a selector on `d` merges it into `c`.",
     .example = "vadd.s32.u32.s32.sat %r3, %r1.b0, %r2.h1;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vadd.dtype.atype.btype{.sat} d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vadd.dtype.atype.btype{.sat}.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vadd.dtype.atype.btype{.sat} d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vsub",
     .help = "`a - b`, with the selectors and modifiers of `vadd`.",
     .example = "vsub.s32.s32.s32 %r3.b1, %r1.b1, %r2.b1, %r3;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vsub.dtype.atype.btype{.sat} d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vsub.dtype.atype.btype{.sat}.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vsub.dtype.atype.btype{.sat} d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vabsdiff",
     .help = "`|a - b|`, with the selectors and modifiers of `vadd`.",
     .example = "vabsdiff.u32.u32.u32.add %r3, %r1.b2, %r2.b2, %r3;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vabsdiff.dtype.atype.btype{.sat} d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vabsdiff.dtype.atype.btype{.sat}.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vabsdiff.dtype.atype.btype{.sat} d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vmin",
     .help = "The lesser of `a` and `b`, with the selectors and modifiers of `vadd`.",
     .example = "vmin.s32.s32.s32.min %r4, %r1, %r2, %r3;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vmin.dtype.atype.btype{.sat} d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vmin.dtype.atype.btype{.sat}.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vmin.dtype.atype.btype{.sat} d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vmax",
     .help = "The greater of `a` and `b`, with the selectors and modifiers of `vadd`.",
     .example = "vmax.u32.u32.u32 %r3, %r1.h0, %r2.h1;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vmax.dtype.atype.btype{.sat} d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vmax.dtype.atype.btype{.sat}.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vmax.dtype.atype.btype{.sat} d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vshl",
     .help = "Shifts `a` left by `b`, with the selectors and modifiers of `vadd`.",
     .example = "vshl.u32.u32.u32.clamp %r3, %r1.h0, %r2.b0;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vshl.dtype.atype.u32{.sat}.mode d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vshl.dtype.atype.u32{.sat}.mode.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vshl.dtype.atype.u32{.sat}.mode d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vshr",
     .help = "Shifts `a` right by `b`, with the selectors and modifiers of `vadd`.",
     .example = "vshr.u32.u32.u32.clamp %r3, %r1.h0, %r2.b0;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vshr.dtype.atype.u32{.sat}.mode d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vshr.dtype.atype.u32{.sat}.mode.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vshr.dtype.atype.u32{.sat}.mode d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vset",
     .help = "1 if the comparison holds and otherwise 0, with the selectors and modifiers of `vadd`.",
     .example = "vset.u32.u32.lt.add %r3, %r1.b0, %r2.b0, %r3;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         {"vset.atype.btype.cmp d, a{.sel}, b{.sel}", "", "", unit, select_scalar},
         {"vset.atype.btype.cmp.op d, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
         {"vset.atype.btype.cmp d{.sel}, a{.sel}, b{.sel}, c", "", "", unit, select_scalar},
     }},
    {.name = "vmad",
     .help = "`a * b + c` on bytes, half-words or words, shifted right by 7 or 15 if asked. `.po` adds one more.",
     .example = "vmad.s32.s32.s32.sat.shr15 %r4, %r1.h0, -%r2.h1, %r3;",
     .where = scalars,
     .needs = scalar_needs,
     .forms = {
         Form{"vmad.dtype.atype.btype{.sat}{.shr7|.shr15} d, {-}a{.sel}, {-}b{.sel}, {-}c", "", "", unit, select_vmad}.unless(negates_both),
         {"vmad.dtype.atype.btype.po{.sat}{.shr7|.shr15} d, a{.sel}, b{.sel}, c", "", "", unit, select_vmad},
     }},
    {.name = "vadd2",
     .help = "The sums of two half-words at once. Selectors pick them out of `b:a`. The results under the mask "
             "replace those parts of `c`, or with `.add` are all added to `c`.",
     .example = "vadd2.u32.u32.u32.sat %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vadd2.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vsub2",
     .help = "The differences of two half-words at once, in the manner of `vadd2`.",
     .example = "vsub2.s32.s32.s32.sat %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vsub2.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vavrg2",
     .help = "The rounded averages of two half-words at once, in the manner of `vadd2`.",
     .example = "vavrg2.u32.u32.u32 %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vavrg2.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vabsdiff2",
     .help = "The absolute differences of two half-words at once, in the manner of `vadd2`.",
     .example = "vabsdiff2.u32.u32.u32.add %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vabsdiff2.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vmin2",
     .help = "The minima of two half-words at once, in the manner of `vadd2`.",
     .example = "vmin2.u32.u32.u32 %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vmin2.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vmax2",
     .help = "The maxima of two half-words at once, in the manner of `vadd2`.",
     .example = "vmax2.u32.u32.u32 %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vmax2.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vset2",
     .help = "Compares two half-words at once, giving 1 or 0 for each, in the manner of `vadd2`.",
     .example = "vset2.u32.u32.gt %r4, %r1, %r2, %r3;",
     .where = pairs,
     .needs = simd_needs,
     .forms = {
         {"vset2.atype.btype.cmp{.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<2>},
     }},
    {.name = "vadd4",
     .help = "The sums of four bytes at once. Selectors pick them out of `b:a`. The results under the mask "
             "replace those parts of `c`, or with `.add` are all added to `c`.",
     .example = "vadd4.u32.u32.u32.sat %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vadd4.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
    {.name = "vsub4",
     .help = "The differences of four bytes at once, in the manner of `vadd4`.",
     .example = "vsub4.s32.s32.s32.sat %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vsub4.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
    {.name = "vavrg4",
     .help = "The rounded averages of four bytes at once, in the manner of `vadd4`.",
     .example = "vavrg4.u32.u32.u32 %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vavrg4.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
    {.name = "vabsdiff4",
     .help = "The absolute differences of four bytes at once, in the manner of `vadd4`.",
     .example = "vabsdiff4.u32.u32.u32.add %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vabsdiff4.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
    {.name = "vmin4",
     .help = "The minima of four bytes at once, in the manner of `vadd4`.",
     .example = "vmin4.u32.u32.u32 %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vmin4.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
    {.name = "vmax4",
     .help = "The maxima of four bytes at once, in the manner of `vadd4`.",
     .example = "vmax4.u32.u32.u32 %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vmax4.dtype.atype.btype{.sat|.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
    {.name = "vset4",
     .help = "Compares four bytes at once, giving 1 or 0 for each, in the manner of `vadd4`.",
     .example = "vset4.u32.u32.gt %r4, %r1, %r2, %r3;",
     .where = quads,
     .needs = simd_needs,
     .forms = {
         {"vset4.atype.btype.cmp{.add} d{.mask}, a{.sel}, b{.sel}, c", "", "", unit, select_simd<4>},
     }},
};
// clang-format on

}  // namespace

constinit const Family video = {"Video", pages};

}  // namespace warpemu::isa::families
