// Logic, shifts and bit fields.
#include "isa/lane/bits.hpp"

#include <array>
#include <bit>
#include <limits>

#include "isa/families/families.hpp"
#include "isa/families/per_lane.hpp"
#include "isa/lane/integer.hpp"

namespace warpemu::isa::families {
namespace {

template <class T>
constexpr U32 width = 8 * sizeof(T);

constexpr U32 not_found = 0xffffffff;

template <class T>
constexpr bool is_zero(T a) {
  return !a;
}

Computation select_cnot(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<is_zero<UnsignedLike<T>>>(); });
}

template <bool Conjunction>
constexpr std::pair<U32, bool> lop3_and_test(U32 a, U32 b, U32 c, U32 table, bool q) {
  const U32 d = lane::lop3(a, b, c, table);
  return {d, Conjunction ? d != 0 && q : d != 0 || q};
}

Computation select_shl(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<lane::shl<UnsignedLike<T>>>(); });
}

Computation select_shr(const Instruction& instruction) {
  return for_integer(instruction.modifiers.type(), []<class T>(T) { return per_lane<lane::shr<T>>(); });
}

/// `.clamp` or `.wrap`: how a count of 32 or more is brought into range.
struct Count {
  bool clamps;

  constexpr U32 operator()(U32 count) const { return clamps ? lane::min(count, 32U) : count % 32; }
};

template <auto Function>
Computation select_counted(const Instruction& instruction) {
  return per_lane<Function>(Count{instruction.modifiers.has("clamp")});
}

constexpr U32 funnel_left(Count count, U32 low, U32 high, U32 n) {
  return count(n) == 32 ? low : lane::funnel_left_wrap(low, high, n);
}

constexpr U32 funnel_right(Count count, U32 low, U32 high, U32 n) {
  return count(n) == 32 ? high : lane::funnel_right_wrap(low, high, n);
}

template <class U>
constexpr U field_mask(U32 position, U32 length) {
  return lane::shl(lane::bit_not(lane::shl(lane::greatest<U>, length)), position);
}

/// The low `length` bits of `a`, extended by the sign of `T`.
template <class T>
constexpr T extend(T a, U32 length) {
  const U32 spare = width<T> - lane::min(length, width<T>);
  return lane::shr(static_cast<T>(lane::shl(static_cast<UnsignedLike<T>>(a), spare)), spare);
}

/// On the H100, the 32-bit forms read eight bits of a position or length, and the 64-bit forms all of it.
template <class T>
using FieldBound = std::conditional_t<sizeof(T) == 4, U8, U32>;

template <class T>
constexpr T bfe(T a, FieldBound<T> position, FieldBound<T> length) {
  return extend(lane::shr(a, position), length);
}

template <class U>
constexpr U bfi(U field, U base, FieldBound<U> position, FieldBound<U> length) {
  return lane::blend(field_mask<U>(position, length), lane::shl(field, position), base);
}

constexpr U32 bmsk(Count count, U32 position, U32 length) { return field_mask<U32>(count(position), count(length)); }

template <class T>
constexpr T szext(Count count, T a, U32 length) {
  return extend(a, count(length));
}

template <class U>
constexpr U32 popc(U a) {
  return static_cast<U32>(std::popcount(a));
}

template <class U>
constexpr U32 clz(U a) {
  return static_cast<U32>(std::countl_zero(a));
}

template <class U>
constexpr U brev(U a) {
#pragma GCC unroll 6
  for (U32 span = 1; span < width<U>; span *= 2) {
    const U lower = lane::greatest<U> / ((U{1} << span) + 1);  // 0x5555..., 0x3333..., 0x0f0f...
    a = (a & lower) << span | (a >> span & lower);
  }
  return a;
}

template <class T>
constexpr U32 bfind(bool shift_amount, T a) {
  const U32 leading = clz(static_cast<UnsignedLike<T>>(a < 0 ? ~a : a));
  if (leading == width<T>) return not_found;
  return shift_amount ? leading : width<T> - 1 - leading;
}

Computation select_bfind(const Instruction& instruction) {
  const bool shift_amount = instruction.modifiers.has("shiftamt");
  return for_integer(instruction.modifiers.type(), [&]<class T>(T) { return per_lane<bfind<T>>(shift_amount); });
}

constexpr U32 fns(U32 mask, U32 base, S32 offset) {
  if (offset == 0) return (lane::shr(mask, base) & 1) != 0 ? base : not_found;
  // An H100 gives this whatever the mask: its search runs to the end, and the count that it checks is negative.
  if (offset == std::numeric_limits<S32>::min()) return 0;
  auto wanted = static_cast<U32>(lane::abs(offset));
  for (U32 position = base; position < 32; position += offset > 0 ? 1 : -1) {
    if ((mask >> position & 1) != 0 && --wanted == 0) return position;
  }
  return not_found;
}

/// Each nibble of `selector` picks a byte of `b:a`; its top bit asks for that byte's sign alone.
constexpr U32 prmt(U32 a, U32 b, U32 selector) {
  U32 result = 0;
#pragma GCC unroll 4
  for (U32 i = 0; i < 4; ++i) {
    const U32 nibble = selector >> 4 * i;
    const auto byte = static_cast<S8>((U64{b} << 32 | a) >> 8 * (nibble & 7));
    result |= U32{static_cast<U8>((nibble & 8) != 0 ? byte >> 7 : byte)} << 8 * i;
  }
  return result;
}

/// A mode of `prmt` is four fixed selectors, of which `c` picks one.
using Selectors = std::array<U16, 4>;

constexpr U32 prmt_in_mode(Selectors mode, U32 a, U32 b, U32 c) { return prmt(a, b, mode[c % 4]); }

Computation select_prmt_mode(const Instruction& instruction) {
  constexpr std::pair<std::string_view, Selectors> modes[] = {
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}},
  };
  for (const auto& [name, selectors] : modes) {
    if (instruction.modifiers.has(name)) return per_lane<prmt_in_mode>(selectors);
  }
  return {};
}

constexpr std::string_view bit_type = ".type = .b16 .b32 .b64";
constexpr Unit unit = Unit::integer;

// clang-format off
constexpr Page pages[] = {
    {.name = "and",
     .help = "The bits that are set in both `a` and `b`.",
     .example = "and.b32 %r2, %r1, 31;",
     .forms = {
         {"and.type d, a, b", bit_type, "", unit, simply<lane::bit_and<U64>>},
         {"and.pred d, {!}a, {!}b", "", "", unit, simply<lane::bit_and<bool>>},
     }},
    {.name = "or",
     .help = "The bits that are set in `a` or in `b`.",
     .example = "or.pred %p3, %p1, %p2;",
     .forms = {
         {"or.type d, a, b", bit_type, "", unit, simply<lane::bit_or<U64>>},
         {"or.pred d, {!}a, {!}b", "", "", unit, simply<lane::bit_or<bool>>},
     }},
    {.name = "xor",
     .help = "The bits in which `a` and `b` differ.",
     .example = "xor.b32 %r3, %r1, %r2;",
     .forms = {
         {"xor.type d, a, b", bit_type, "", unit, simply<lane::bit_xor<U64>>},
         {"xor.pred d, {!}a, {!}b", "", "", unit, simply<lane::bit_xor<bool>>},
     }},
    {.name = "not",
     .help = "Inverts every bit.",
     .example = "not.b32 %r2, %r1;",
     .forms = {
         {"not.type d, a", bit_type, "", unit, simply<lane::bit_not<U64>>},
         {"not.pred d, {!}a", "", "", unit, simply<is_zero<bool>>},
     }},
    {.name = "cnot",
     .help = "C's `!a`: 1 when `a` is zero, and otherwise 0.",
     .example = "cnot.b32 %r2, %r1;",
     .forms = {
         {"cnot.type d, a", bit_type, "", unit, select_cnot},
     }},
    {.name = "lop3",
     .help = "Any bitwise function of three values. `table` is that function applied to 0xf0, 0xcc and 0xaa. `p` "
             "combines `q` with whether the result is not zero.",
     .example = "lop3.b32 %r4, %r1, %r2, %r3, 0x96;",
     .where = "table: constant",
     .forms = {
         {"lop3.b32 d, a, b, c, table", "", "ptx 4.3 sm_50", unit, simply<lane::lop3>},
         {"lop3.and.b32 d|p, a, b, c, table, {!}q", "d: sink", "ptx 8.2 sm_70", unit, simply<lop3_and_test<true>>},
         {"lop3.or.b32 d|p, a, b, c, table, {!}q", "d: sink", "ptx 8.2 sm_70", unit, simply<lop3_and_test<false>>},
     }},
    {.name = "shl",
     .help = "Shifts `a` left by `b` bits. A count beyond the width gives zero.",
     .example = "shl.b32 %r2, %r1, 2;",
     .where = "b: u32",
     .forms = {
         {"shl.type d, a, b", bit_type, "", unit, select_shl},
     }},
    {.name = "shr",
     .help = "Shifts `a` right by `b` bits, filling with the sign for a signed type and otherwise with zeros.",
     .example = "shr.u32 %r2, %r1, 5;",
     .where = "b: u32",
     .forms = {
         {"shr.type d, a, b", ".type = .b16 .b32 .b64 .u16 .u32 .u64 .s16 .s32 .s64", "", unit, select_shr},
     }},
    {.name = "shf",
     .help = "Shifts the 64 bits `b:a` by `c`, and gives the upper word after a left shift or the lower after a right "
             "one. With `a` and `b` the same it rotates.",
     .example = "shf.l.wrap.b32 %r2, %r1, %r1, 7;",
     .where = "c: u32",
     .needs = "ptx 3.1 sm_32",
     .forms = {
         {"shf.l(.clamp|.wrap).b32 d, a, b, c", "", "", unit, select_counted<funnel_left>},
         {"shf.r(.clamp|.wrap).b32 d, a, b, c", "", "", unit, select_counted<funnel_right>},
     }},
    {.name = "popc",
     .help = "Counts the bits that are set.",
     .example = "popc.b32 %r2, %r1;",
     .where = "d: u32",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"popc.b32 d, a", "", "", unit, simply<popc<U32>>},
         {"popc.b64 d, a", "", "", unit, simply<popc<U64>>},
     }},
    {.name = "clz",
     .help = "Counts the zeros above the highest bit that is set.",
     .example = "clz.b32 %r2, %r1;",
     .where = "d: u32",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"clz.b32 d, a", "", "", unit, simply<clz<U32>>},
         {"clz.b64 d, a", "", "", unit, simply<clz<U64>>},
     }},
    {.name = "bfind",
     .help = "The position of the highest bit that differs from the sign, or 0xffffffff. `.shiftamt` counts from the top.",
     .example = "bfind.u32 %r2, %r1;",
     .forms = {
         {"bfind{.shiftamt}(.u32|.u64|.s32|.s64) d, a", "d: u32", "ptx 2.0 sm_20", unit, select_bfind},
     }},
    {.name = "fns",
     .help = "The position of the `offset`-th set bit of `mask` from bit `base` on, downwards for a negative offset, "
             "or 0xffffffff.",
     .example = "fns.b32 %r2, %r1, 0, 3;",
     .forms = {
         {"fns.b32 d, mask, base, offset", "", "ptx 6.0 sm_30", unit, simply<fns>},
     }},
    {.name = "brev",
     .help = "Reverses the order of the bits.",
     .example = "brev.b32 %r2, %r1;",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"brev.b32 d, a", "", "", unit, simply<brev<U32>>},
         {"brev.b64 d, a", "", "", unit, simply<brev<U64>>},
     }},
    {.name = "bfe",
     .help = "Extracts `length` bits of `a` from bit `position` up, and extends them by the type's sign.",
     .example = "bfe.u32 %r2, %r1, 8, 4;",
     .where = "position, length: u32 0..255",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"bfe.u32 d, a, position, length", "", "", unit, simply<bfe<U32>>},
         {"bfe.s32 d, a, position, length", "", "", unit, simply<bfe<S32>>},
         {"bfe.u64 d, a, position, length", "", "", unit, simply<bfe<U64>>},
         {"bfe.s64 d, a, position, length", "", "", unit, simply<bfe<S64>>},
     }},
    {.name = "bfi",
     .help = "Gives `b` with `length` bits from bit `position` up replaced by the low bits of `a`.",
     .example = "bfi.b32 %r3, %r1, %r2, 8, 4;",
     .where = "position, length: u32 0..255",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"bfi.b32 d, a, b, position, length", "", "", unit, simply<bfi<U32>>},
         {"bfi.b64 d, a, b, position, length", "", "", unit, simply<bfi<U64>>},
     }},
    {.name = "bmsk",
     .help = "A mask of `length` ones from bit `position` up.",
     .example = "bmsk.clamp.b32 %r2, %r1, 4;",
     .forms = {
         {"bmsk(.clamp|.wrap).b32 d, position, length", "d, position, length: u32", "ptx 7.6 sm_70", unit, select_counted<bmsk>},
     }},
    {.name = "szext",
     .help = "Extends the low `length` bits of `a` by the type's sign.",
     .example = "szext.wrap.s32 %r2, %r1, 12;",
     .where = "length: u32",
     .needs = "ptx 7.6 sm_70",
     .forms = {
         {"szext(.clamp|.wrap).u32 d, a, length", "", "", unit, select_counted<szext<U32>>},
         {"szext(.clamp|.wrap).s32 d, a, length", "", "", unit, select_counted<szext<S32>>},
     }},
    {.name = "prmt",
     .help = "Picks four of the eight bytes of `b:a`, one for each nibble of `c`; a nibble's top bit spreads that "
             "byte's sign. With a mode, two bits of `c` choose among fixed patterns.",
     .example = "prmt.b32 %r2, %r1, 0, 0x0123;",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"prmt.b32 d, a, b, c", "", "", unit, simply<prmt>},
         {"prmt.b32.mode d, a, b, c", ".mode = .f4e .b4e .rc8 .ecl .ecr .rc16", "", unit, select_prmt_mode},
     }},
};
// clang-format on

}  // namespace

constinit const Family bits = {"Logic, shifts and bit fields", pages};

}  // namespace warpemu::isa::families
