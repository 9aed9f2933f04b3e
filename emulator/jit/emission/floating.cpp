// LLVM promises nothing about the bits of a NaN that it computes, so those that can be seen are made here from
// integers.
#include <bit>
#include <ranges>
#include <stdexcept>

#include "emulator/jit/emission/arithmetic.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;

constexpr std::uint64_t canonical_nan = 0x7fffffff;
constexpr std::uint64_t default_double_nan = 0xfff8000000000000;
constexpr std::uint64_t double_quiet_bit = std::uint64_t{1} << 51;
constexpr std::uint64_t single_exponent = 0x7f800000;
constexpr unsigned extra_fraction_bits = 29;

/// Takes and gives the bits of floats.
class Floats {
 public:
  Floats(Writer& out, Type type) : out_(out), type_(type.as_integer()), sign_(std::uint64_t{1} << (type.bits - 1)) {}

  Term number(double value) {
    return constant(type_, type_.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                            : std::bit_cast<std::uint64_t>(value));
  }
  Term value(const Term& bits) { return out_.reinterpret(bits, bits.type.as_float()); }
  Term bits(const Term& value) { return out_.reinterpret(value, value.type.as_integer()); }
  Term holds(std::string_view relation, const Term& a, const Term& b) {
    return out_.compare(relation, value(a), value(b));
  }
  Term is_nan(const Term& a) { return holds("uno", a, a); }
  Term magnitude(const Term& a) { return out_.binary("and", a, sign_ - 1); }
  Term signed_zero(const Term& a) { return out_.binary("and", a, sign_); }
  Term binary(std::string_view operation, const Term& a, const Term& b) {
    return bits(out_.binary(operation, value(a), value(b)));
  }

  Term compute(Code code, const Terms& s) {
    switch (code) {
      case Code::add: return binary("fadd", s[0], s[1]);
      case Code::sub: return binary("fsub", s[0], s[1]);
      case Code::mul: return binary("fmul", s[0], s[1]);
      case Code::div: return binary("fdiv", s[0], s[1]);
      case Code::rcp: return binary("fdiv", number(1), s[0]);
      case Code::mad: return bits(out_.intrinsic("fma", {value(s[0]), value(s[1]), value(s[2])}));
      case Code::sqrt: return bits(out_.intrinsic("sqrt", {value(s[0])}));
      case Code::neg: return binary("fsub", number(-0.0), s[0]);
      case Code::abs: return magnitude(s[0]);
      case Code::min: return extreme("olt", "or", s[0], s[1]);
      case Code::max: return extreme("ogt", "and", s[0], s[1]);
      default: throw std::logic_error("the JIT has no code for a floating-point operation");
    }
  }

  /// For `.ftz`. A product is flushed if it is tiny even without the coarser rounding of subnormals, which computing
  /// it again at twice the size shows. A tiny sum is exact.
  Term compute_flushing(Code code, Terms s) {
    for (Term& source : s) source = flush(source);
    const Term result = compute(code, s);
    if (code == Code::add || code == Code::sub) return flush(result);
    s[0] = binary("fmul", s[0], number(2));
    if (code == Code::mad) s[2] = binary("fmul", s[2], number(2));
    const Term is_tiny = holds("olt", magnitude(compute(code, s)), number(0x1p-125));
    return out_.select(is_tiny, signed_zero(result), result);
  }

  /// For f64 that is the first NaN among the sources. They are rare, so the search is out of the way.
  Term settle_nan(const Term& result, const Terms& sources) {
    const Term invalid = is_nan(result);
    if (type_.bits == 32) return out_.select(invalid, constant(type_, canonical_nan), result);
    const Term settled = out_.variable(type_);
    const Label after = out_.new_label();
    const Label search = out_.aside([&] {
      Term nan = constant(type_, default_double_nan);
      for (const Term& source : std::views::reverse(sources)) nan = out_.select(is_nan(source), source, nan);
      out_.store(out_.select(invalid, out_.binary("or", nan, double_quiet_bit), result), settled);
      out_.jump(after);
    });
    out_.store(result, settled);
    out_.expect(out_.compare("eq", out_.reinterpret(invalid, {type_.lanes}), 0), search);
    out_.jump(after);
    out_.begin(after);
    return out_.load(type_, settled);
  }

 private:
  Term flush(const Term& a) {
    return out_.select(out_.compare("eq", out_.binary("and", a, single_exponent), 0), signed_zero(a), a);
  }

  /// A number wins over a NaN. Equal values may be zeros of both signs, so their bits are joined by `of_equals`.
  Term extreme(std::string_view wins, std::string_view of_equals, const Term& a, const Term& b) {
    const Term takes_b = out_.binary("or", is_nan(a), holds(wins, b, a));
    return out_.select(holds("oeq", a, b), out_.binary(of_equals, a, b), out_.select(takes_b, b, a));
  }

  Writer& out_;
  Type type_;
  std::uint64_t sign_;
};

Term truncate_to_word(Writer& out, const Term& a, bool is_signed) {
  Floats floats(out, a.type);
  const Type word = a.type.with_bits(32);
  const Term low = floats.number(is_signed ? -0x1p31 : 0);
  const Term beyond = floats.number(is_signed ? 0x1p31 : 0x1p32);
  const Term clamped =
      out.select(floats.holds("olt", a, beyond), out.select(floats.holds("ogt", a, low), a, low), floats.number(0));
  const Term whole = out.cast(is_signed ? "fptosi" : "fptoui", floats.value(clamped), word);
  const Term saturated =
      out.select(floats.holds("oge", a, beyond), constant(word, is_signed ? 0x7fffffff : 0xffffffff), whole);
  return a.type.bits == 64 ? out.select(floats.is_nan(a), constant(word, 0x80000000), saturated) : saturated;
}

/// The sign and the leading payload stay, and the NaN is made quiet.
Term converted_nan(Writer& out, const Term& a) {
  if (a.type.bits == 32) {
    const Term wide = out.resize(a, 64, true);
    return out.binary("or", out.binary("shl", wide, extra_fraction_bits), 0x7ff8000000000000);
  }
  const Term sign = out.binary("and", out.resize(out.binary("lshr", a, 32), 32), 0x80000000);
  const Term payload = out.binary("and", out.resize(out.binary("lshr", a, extra_fraction_bits), 32), 0x7fffffff);
  return out.binary("or", out.binary("or", sign, payload), 0x7fc00000);
}

}  // namespace

Term settle_single_nan(Writer& out, const Term& bits) { return Floats(out, bits.type).settle_nan(bits, {}); }

Term emit_floating(Writer& out, const ir::Op& op, const Terms& sources, bool settles_nan) {
  Floats floats(out, sources[0].type);
  if (op.code == Code::equal) return floats.holds("oeq", sources[0], sources[1]);
  if (op.code == Code::less) return floats.holds("olt", sources[0], sources[1]);
  if (op.code == Code::less_equal) return floats.holds("ole", sources[0], sources[1]);
  const Term result = op.flushes ? floats.compute_flushing(op.code, sources) : floats.compute(op.code, sources);
  return settles_nan ? floats.settle_nan(result, sources) : result;
}

Term emit_float_conversion(Writer& out, const ir::Op& op, const Term& source, bool settles_nan) {
  if (!isa::is_float(op.type)) return truncate_to_word(out, source, isa::is_signed(op.type));
  Floats floats(out, source.type);
  const Type to = source.type.with_bits(isa::bits_of(op.type)).as_float();
  if (!isa::is_float(op.from)) return floats.bits(out.cast(isa::is_signed(op.from) ? "sitofp" : "uitofp", source, to));
  const Term result = floats.bits(out.cast(to.bits == 64 ? "fpext" : "fptrunc", floats.value(source), to));
  return settles_nan ? out.select(floats.is_nan(source), converted_nan(out, source), result) : result;
}

}  // namespace warpemu::emulator::jit
