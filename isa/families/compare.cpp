// Comparison and selection.
#include <cmath>

#include "isa/families/families.hpp"
#include "isa/families/float_mode.hpp"
#include "isa/families/relations.hpp"

namespace warpemu::isa::families {
namespace {

enum class Logic : U8 { none, conjunction, disjunction, exclusion };
enum class Output : U8 { value, two_values, two_predicates };

struct Test {
  Relations relations;
  bool ftz;
  Logic logic;
  Output output;
  U32 truth;  ///< What stands for true in a value.
};

template <class T>
constexpr U64 outcome(Test test, U64 a, U64 b) {
  const auto read = [&](U64 bits) {
    if constexpr (std::is_integral_v<T>) {
      return from_row<T>(bits);
    } else {
      return FloatMode{.flush_sources = test.ftz}.read(from_row<T>(bits));
    }
  };
  return holds(test.relations, read(a), read(b));
}

void combine(Logic logic, Row& outcomes, const Row& c) {
  for (unsigned i = 0; i < warp_size; ++i) {
    const U64 other = c[i] & 1;
    outcomes[i] = logic == Logic::conjunction   ? outcomes[i] & other
                  : logic == Logic::disjunction ? outcomes[i] | other
                                                : outcomes[i] ^ other;
  }
}

void deliver(const WarpValues& values, Row& first, Row& second) {
  const auto test = options_of<Test>(values);
  if (test.logic != Logic::none) {
    combine(test.logic, first, values.sources[2]);
    combine(test.logic, second, values.sources[2]);
  }
  if (test.output == Output::two_predicates) {
    values.results[0] = first;
    values.results[1] = second;
    return;
  }
  const U64 upper = test.output == Output::two_values ? U64{test.truth} << 16 : 0;
  for (unsigned i = 0; i < warp_size; ++i) values.results[0][i] = (-first[i] & test.truth) | (-second[i] & upper);
}

/// The second outcome is that of the upper halves for a packed type, and otherwise the opposite of the first.
template <class T, bool Packed>
void compare_lanes(const WarpValues& values) {
  const auto test = options_of<Test>(values);
  Row first;
  Row second;
  for (unsigned i = 0; i < warp_size; ++i) {
    first[i] = outcome<T>(test, values.sources[0][i], values.sources[1][i]);
    second[i] = Packed ? outcome<T>(test, values.sources[0][i] >> 16, values.sources[1][i] >> 16) : first[i] ^ 1;
  }
  deliver(values, first, second);
}

constexpr bool is_packed(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }

Logic logic_of(const Modifiers& modifiers) {
  if (modifiers.has("and")) return Logic::conjunction;
  if (modifiers.has("or")) return Logic::disjunction;
  return modifiers.has("xor") ? Logic::exclusion : Logic::none;
}

Computation select_comparison(const Modifiers& modifiers, Type source, Output output, U32 truth) {
  const Test test{relations_under(modifiers.compare), modifiers.ftz, logic_of(modifiers), output, truth};
  if (is_packed(source))
    return with_options(is_bfloat(source) ? compare_lanes<BFloat, true> : compare_lanes<Half, true>, test);
  const auto select = [&]<class T>(T) { return with_options(compare_lanes<T, false>, test); };
  return is_float(source) ? for_float(source, select) : for_integer(source, select);
}

Computation select_setp(const Instruction& instruction) {
  const bool two = instruction.operands[0].kind == Operand::Kind::pair;
  return select_comparison(instruction.modifiers, instruction.modifiers.type(),
                           two ? Output::two_predicates : Output::value, 1);
}

/// One for a float and all ones for an integer; for a packed source, in one half.
U32 truth_in(Type result, bool packed) {
  if (!is_float(result)) return packed ? 0xffff : 0xffffffff;
  if (result == Type::f32) return lane::to_bits(1.0F);
  return numerics::encode(is_bfloat(result) ? numerics::bf16 : numerics::f16, 1);
}

Computation select_set(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const bool packed = is_packed(modifiers.types[1]);
  return select_comparison(modifiers, modifiers.types[1], packed ? Output::two_values : Output::value,
                           truth_in(modifiers.type(), packed));
}

constexpr U64 selp(U64 a, U64 b, bool c) { return c ? a : b; }

template <class T>
constexpr U64 slct(U64 a, U64 b, T c) {
  return selp(a, b, c >= 0);
}

constexpr U64 slct_ftz(U64 a, U64 b, float c) { return slct(a, b, lane::flush(c)); }

/// The kinds of value that `testp` accepts.
struct Kinds {
  bool normal;  ///< On the H100, zeros are among these.
  bool subnormal;
  bool infinite;
  bool nan;
};

template <class F>
constexpr bool testp(Kinds kinds, F a) {
  switch (std::fpclassify(a)) {
    case FP_NAN: return kinds.nan;
    case FP_INFINITE: return kinds.infinite;
    case FP_SUBNORMAL: return kinds.subnormal;
    default: return kinds.normal;
  }
}

Computation select_testp(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const bool number = modifiers.has("number");
  const bool finite = number || modifiers.has("finite");
  const Kinds kinds{finite || modifiers.has("normal"), finite || modifiers.has("subnormal"),
                    number || modifiers.has("infinite"), modifiers.has("notanumber")};
  return modifiers.type() == Type::f32 ? per_lane<testp<float>>(kinds) : per_lane<testp<double>>(kinds);
}

/// Which comparisons and modifiers go with which source type.
std::string_view misfit(const Modifiers& modifiers, Type source) {
  const bool unsigned_name = modifiers.has("lo") || modifiers.has("ls") || modifiers.has("hi") || modifiers.has("hs");
  if (kind_of(source) == TypeKind::bits && modifiers.compare != Compare::eq && modifiers.compare != Compare::ne) {
    return "bit types have no order: compare them with .eq or .ne, or name a signed or unsigned type";
  }
  if (unsigned_name && kind_of(source) != TypeKind::unsigned_integer)
    return ".lo, .ls, .hi and .hs need an unsigned type";
  if (modifiers.compare > Compare::ge && !is_float(source)) return "this comparison needs a floating-point type";
  if (modifiers.ftz && source != Type::f32 && source != Type::f16 && source != Type::f16x2)
    return ".ftz needs .f32, .f16 or .f16x2 sources";
  return {};
}

consteval Form setp(std::string_view syntax, std::string_view where, std::string_view needs, Unit unit) {
  return Form{syntax, where, needs, unit, select_setp}.unless(
      [](const Instruction& instruction) { return misfit(instruction.modifiers, instruction.modifiers.types[0]); });
}

consteval Form set(std::string_view syntax, std::string_view where, std::string_view needs, Unit unit) {
  return Form{syntax, where, needs, unit, select_set}.unless(
      [](const Instruction& instruction) { return misfit(instruction.modifiers, instruction.modifiers.types[1]); });
}

constexpr std::string_view any_type = ".type = .b16 .b32 .b64 .u16 .u32 .u64 .s16 .s32 .s64 .f32 .f64";

// clang-format off
constexpr Page pages[] = {
    {.name = "setp",
     .help = "Compares `a` with `b`: `p` gets the outcome and `q` its opposite, each combined with `c` if `.bool` is "
             "given. With a NaN only `.nan` and the comparisons that end in `u` hold. For an `x2` type, `p` and `q` "
             "are the outcomes for the two halves.",
     .example = "setp.lt.s32 %p1, %r1, %r2;",
     .where = ".cmp = .eq .ne .lt .le .gt .ge .lo .ls .hi .hs .equ .neu .ltu .leu .gtu .geu .num .nan; "
              ".bool = .and .or .xor; .int = .b16 .b32 .b64 .u16 .u32 .u64 .s16 .s32 .s64; p, q: sink",
     .needs = ".ftz: ptx 1.4; .f16|.f16x2: ptx 4.2 sm_53; .bf16|.bf16x2: ptx 7.8 sm_90",
     .forms = {
         setp("setp.cmp.int p{|q}, a, b", "", "", Unit::integer),
         setp("setp.cmp.bool.int p{|q}, a, b, {!}c", "", "", Unit::integer),
         setp("setp.cmp{.ftz}.f32 p{|q}, a, b", "", "", Unit::f32),
         setp("setp.cmp.bool{.ftz}.f32 p{|q}, a, b, {!}c", "", "", Unit::f32),
         setp("setp.cmp.f64 p{|q}, a, b", "", "", Unit::f64),
         setp("setp.cmp.bool.f64 p{|q}, a, b, {!}c", "", "", Unit::f64),
         setp("setp.cmp{.ftz}(.f16|.bf16) p, a, b", "", "", Unit::f16),
         setp("setp.cmp.bool{.ftz}(.f16|.bf16) p, a, b, {!}c", "", "", Unit::f16),
         setp("setp.cmp{.ftz}(.f16x2|.bf16x2) p{|q}, a, b", "", "", Unit::f16),
         setp("setp.cmp.bool{.ftz}(.f16x2|.bf16x2) p{|q}, a, b, {!}c", "", "", Unit::f16),
     }},
    {.name = "set",
     .help = "Compares as `setp` does, and gives zero for false. True is 1.0 for a floating-point result, and all "
             "ones for an integer.",
     .example = "set.lt.u32.f32 %r1, %f1, %f2;",
     .where = ".cmp = .eq .ne .lt .le .gt .ge .lo .ls .hi .hs .equ .neu .ltu .leu .gtu .geu .num .nan; "
              ".bool = .and .or .xor; .wide = .b16 .b32 .b64 .u16 .u32 .u64 .s16 .s32 .s64 .f32 .f64; a, b: .stype",
     .needs = ".ftz: ptx 1.4; .f16|.f16x2: ptx 4.2 sm_53; .bf16|.bf16x2: ptx 7.8 sm_90",
     .forms = {
         set("set.cmp{.ftz}(.u32|.s32|.f32|.f16).stype d, a, b", ".stype = .wide", "", Unit::integer),
         set("set.cmp.bool{.ftz}(.u32|.s32|.f32|.f16).stype d, a, b, {!}c", ".stype = .wide", "", Unit::integer),
         set("set.cmp.bf16.stype d, a, b", ".stype = .wide .f16 .bf16", "", Unit::f16),
         set("set.cmp.bool.bf16.stype d, a, b, {!}c", ".stype = .wide .f16 .bf16", "", Unit::f16),
         set("set.cmp{.ftz}.f16.stype d, a, b", ".stype = .f16", "", Unit::f16),
         set("set.cmp.bool{.ftz}.f16.stype d, a, b, {!}c", ".stype = .f16", "", Unit::f16),
         set("set.cmp{.ftz}(.u16|.s16|.u32|.s32).stype d, a, b", ".stype = .f16 .bf16", "ptx 6.5", Unit::f16),
         set("set.cmp.bool{.ftz}(.u16|.s16|.u32|.s32).stype d, a, b, {!}c", ".stype = .f16 .bf16", "ptx 6.5", Unit::f16),
         set("set.cmp{.ftz}(.f16x2|.u32|.s32).stype d, a, b", ".stype = .f16x2", ".u32|.s32: ptx 6.5", Unit::f16),
         set("set.cmp.bool{.ftz}(.f16x2|.u32|.s32).stype d, a, b, {!}c", ".stype = .f16x2", ".u32|.s32: ptx 6.5", Unit::f16),
         set("set.cmp(.bf16x2|.u32|.s32).stype d, a, b", ".stype = .bf16x2", "", Unit::f16),
         set("set.cmp.bool(.bf16x2|.u32|.s32).stype d, a, b, {!}c", ".stype = .bf16x2", "", Unit::f16),
     }},
    {.name = "selp",
     .help = "`c ? a : b`.",
     .example = "selp.b32 %r3, %r1, %r2, %p1;",
     .forms = {
         {"selp.type d, a, b, {!}c", any_type, "", Unit::integer, simply<selp>},
     }},
    {.name = "slct",
     .help = "`c >= 0 ? a : b`. A NaN selects `b`.",
     .example = "slct.u32.s32 %r4, %r1, %r2, %r3;",
     .where = any_type,
     .forms = {
         {"slct.type.s32 d, a, b, c", "c: s32", "", Unit::integer, simply<slct<S32>>},
         {"slct.type.f32 d, a, b, c", "c: f32", "", Unit::f32, simply<slct<float>>},
         {"slct.ftz.type.f32 d, a, b, c", "c: f32", "ptx 1.4", Unit::f32, simply<slct_ftz>},
     }},
    {.name = "testp",
     .help = "Whether `a` is of the given kind. Zeros count as normal.",
     .example = "testp.finite.f32 %p1, %f1;",
     .where = ".kind = .finite .infinite .number .notanumber .normal .subnormal",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"testp.kind.f32 p, a", "", "", Unit::f32, select_testp},
         {"testp.kind.f64 p, a", "", "", Unit::f64, select_testp},
     }},
};
// clang-format on

}  // namespace

constinit const Family compare = {"Comparison and selection", pages};

}  // namespace warpemu::isa::families
