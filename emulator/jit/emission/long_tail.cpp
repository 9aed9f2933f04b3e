// Forms that the interpreter leaves to its generic loop, and that are common enough in compilers' output for code here.
#include <algorithm>
#include <array>
#include <string>

#include "emulator/jit/emission/arithmetic.hpp"

namespace warpemu::emulator::jit {
namespace {

/// What a recipe works with.
struct Parts {
  Writer& out;
  const Terms& s;

  [[nodiscard]] Term all_ones() const { return constant(s[0].type, ~std::uint64_t{0}); }
  [[nodiscard]] Term as_float(std::size_t source) const {
    return out.reinterpret(s[source], s[source].type.as_float());
  }
  [[nodiscard]] Term bits_of(const Term& value) const { return out.reinterpret(value, value.type.as_integer()); }

  /// A word's shift, which may be by 32 or more.
  [[nodiscard]] Term shift(ir::Code code, const Term& a, const Term& count) const {
    return emit_arithmetic(out, {.code = code, .type = isa::Type::u32}, {a, count}, false);
  }
  [[nodiscard]] Term low_byte(std::size_t source) const { return out.binary("and", s[source], 0xff); }
  [[nodiscard]] Term low_bits(const Term& count) const { return out.invert(shift(ir::Code::shl, all_ones(), count)); }
  [[nodiscard]] Term blend(const Term& mask, const Term& ones, const Term& zeros) const {
    return out.binary("or", out.binary("and", mask, ones), out.binary("and", out.invert(mask), zeros));
  }
  [[nodiscard]] Term spread_bit(const Term& a, unsigned index) const {
    return out.binary("ashr", out.binary("shl", a, 31 - index), 31);
  }
  [[nodiscard]] Term leading_zeros() const { return out.resize(out.intrinsic("ctlz", {s[0], constant(i1, 0)}), 32); }
};

Term popc(const Parts& p) { return p.out.resize(p.out.intrinsic("ctpop", p.s), 32); }
Term clz(const Parts& p) { return p.leading_zeros(); }
Term brev(const Parts& p) { return p.out.intrinsic("bitreverse", p.s); }
Term bfind(const Parts& p) { return p.out.binary("sub", constant(p.s[0].type, 31), p.leading_zeros()); }
Term bfind_shift(const Parts& p) {
  return p.out.select(p.out.compare("eq", p.s[0], 0), p.all_ones(), p.leading_zeros());
}
Term bfe(const Parts& p) {
  return p.out.binary("and", p.shift(ir::Code::shr, p.s[0], p.low_byte(1)), p.low_bits(p.low_byte(2)));
}

Term bfi(const Parts& p) {
  const Term position = p.low_byte(2);
  return p.blend(p.shift(ir::Code::shl, p.low_bits(p.low_byte(3)), position), p.shift(ir::Code::shl, p.s[0], position),
                 p.s[1]);
}

Term lop3(const Parts& p) {
  const auto pair = [&](unsigned low) {
    return p.blend(p.s[2], p.spread_bit(p.s[3], low + 1), p.spread_bit(p.s[3], low));
  };
  const auto half = [&](unsigned low) {
    const Term with_b = pair(low + 2);
    return p.blend(p.s[1], with_b, pair(low));
  };
  const Term with_a = half(4);
  return p.blend(p.s[0], with_a, half(0));
}

Term prmt(const Parts& p) {
  Writer& out = p.out;
  Term result = constant(p.s[0].type, 0);
  for (unsigned byte = 0; byte < 4; ++byte) {
    const Term selector = out.binary("lshr", p.s[2], 4 * byte);
    const Term word = out.select(out.compare("eq", out.binary("and", selector, 4), 0), p.s[0], p.s[1]);
    const Term picked = out.binary("lshr", word, out.binary("shl", out.binary("and", selector, 3), 3));
    const Term value =
        out.select(out.compare("eq", out.binary("and", selector, 8), 0), picked, p.spread_bit(picked, 7));
    result = out.binary("or", result, out.binary("shl", out.binary("and", value, 0xff), 8 * byte));
  }
  return result;
}

Term copysign(const Parts& p) {
  return p.blend(constant(p.s[0].type, std::uint64_t{1} << (p.s[0].type.bits - 1)), p.s[0], p.s[1]);
}

Term saturate(const Parts& p) {
  const Term one = constant(p.s[0].type, 0x3f800000);
  const Term zero = constant(p.s[0].type, 0);
  const auto exceeds = [&](const Term& bound) {
    return p.out.compare("ogt", p.as_float(0), p.out.reinterpret(bound, bound.type.as_float()));
  };
  const Term is_large = exceeds(one);
  return p.out.select(is_large, one, p.out.select(exceeds(zero), p.s[0], zero));
}

Term integral(const Parts& p, std::string_view intrinsic) {
  return p.bits_of(p.out.intrinsic(intrinsic, {p.as_float(0)}));
}
Term nearest(const Parts& p) { return settle_single_nan(p.out, integral(p, "roundeven")); }
Term truncated(const Parts& p) { return settle_single_nan(p.out, integral(p, "trunc")); }
Term floor(const Parts& p) { return settle_single_nan(p.out, integral(p, "floor")); }
Term ceiling(const Parts& p) { return settle_single_nan(p.out, integral(p, "ceil")); }

Term nearest_word(const Parts& p) {
  const ir::Op conversion{.code = ir::Code::convert, .type = isa::Type::s32, .from = isa::Type::f32};
  return emit_float_conversion(p.out, conversion, integral(p, "roundeven"), false);
}

Term from_half(const Parts& p) {
  const Term half = p.out.reinterpret(p.out.resize(p.s[0], 16), p.s[0].type.with_bits(16).as_float());
  return settle_single_nan(p.out, p.bits_of(p.out.cast("fpext", half, p.s[0].type.as_float())));
}

Term to_half(const Parts& p) {
  const Term single = p.as_float(0);
  const Term half = p.out.resize(p.bits_of(p.out.cast("fptrunc", single, single.type.with_bits(16))), 32);
  return p.out.select(p.out.compare("uno", single, single), constant(half.type, 0x7fff), half);
}

/// Each `expf` has one. It is the negated sum rounded up, whose zeros have the signs of the nearest.
Term fma_down(const Parts& p) {
  Writer& out = p.out;
  const Type wide = p.s[0].type.with_bits(64).as_float();
  const auto negate = [&](const Term& bits) { return out.binary("xor", bits, 0x80000000); };
  const Term a = out.reinterpret(negate(p.s[0]), p.s[0].type.as_float());
  const Term c = out.reinterpret(negate(p.s[2]), a.type);
  const Term nearest = out.intrinsic("fma", {a, p.as_float(1), c});

  // The product is exact in f64, and so is the result less the larger term. Rounding the other difference can hide
  // an excess, but cannot make one up.
  const Term product = out.binary("fmul", out.cast("fpext", a, wide), out.cast("fpext", p.as_float(1), wide));
  const Term addend = out.cast("fpext", c, wide);
  const Term rounded = out.cast("fpext", nearest, wide);
  const Term is_short = out.binary("or", out.compare("ogt", product, out.binary("fsub", rounded, addend)),
                                   out.compare("ogt", addend, out.binary("fsub", rounded, product)));
  const Term bits = p.bits_of(nearest);
  const Term next = out.binary("add", bits, out.binary("or", p.spread_bit(bits, 31), 1));
  return settle_single_nan(out, negate(out.select(is_short, next, bits)));
}

struct Recipe {
  std::string_view opcode;
  Term (*emit)(const Parts& parts);
  /// A baseline host would need a library for it.
  bool needs_avx2 = false;
};

constexpr auto recipes = std::to_array<Recipe>({
    {"popc.b32", popc},
    {"popc.b64", popc},
    {"clz.b32", clz},
    {"clz.b64", clz},
    {"brev.b32", brev},
    {"brev.b64", brev},
    {"bfind.u32", bfind},
    {"bfind.shiftamt.u32", bfind_shift},
    {"bfe.u32", bfe},
    {"bfi.b32", bfi},
    {"lop3.b32", lop3},
    {"prmt.b32", prmt},
    {"copysign.f32", copysign},
    {"copysign.f64", copysign},
    {"cvt.sat.f32.f32", saturate},
    {"fma.rm.f32", fma_down, true},
    {"cvt.rni.f32.f32", nearest, true},
    {"cvt.rzi.f32.f32", truncated, true},
    {"cvt.rmi.f32.f32", floor, true},
    {"cvt.rpi.f32.f32", ceiling, true},
    {"cvt.rni.s32.f32", nearest_word, true},
    {"cvt.f32.f16", from_half, true},
    {"cvt.rn.f16.f32", to_half, true},
});

const Recipe* recipe_for(const ir::Op& op) {
  const std::string opcode = ir::opcode_of(op.origin->form->mnemonic, op.origin->modifiers);
  const auto found = std::ranges::find(recipes, opcode, &Recipe::opcode);
  return found != recipes.end() ? &*found : nullptr;
}

}  // namespace

bool is_in_long_tail(const ir::Op& op, isa::CpuLevel cpu) {
  const Recipe* recipe = recipe_for(op);
  return recipe != nullptr && (!recipe->needs_avx2 || cpu != isa::CpuLevel::baseline);
}

Term emit_long_tail(Writer& out, const ir::Op& op, const Terms& sources) {
  return recipe_for(op)->emit({out, sources});
}

}  // namespace warpemu::emulator::jit
