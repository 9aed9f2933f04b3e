#include "emulator/jit/emission/arithmetic.hpp"

#include <stdexcept>

namespace warpemu::emulator::jit {
namespace {

using ir::Code;

class Integers {
 public:
  Integers(Writer& out, const ir::Op& op, const Terms& sources)
      : out_(out), op_(op), s_(sources), is_signed_(isa::is_signed(op.type)) {}

  Term emit() {
    const Term& a = s_[0];
    switch (op_.code) {
      case Code::move: return a;
      case Code::add: return out_.binary("add", a, s_[1]);
      case Code::sub: return out_.binary("sub", a, s_[1]);
      case Code::neg: return out_.binary("sub", constant(a.type, 0), a);
      case Code::abs: return out_.intrinsic("abs", {a, constant(i1, 0)});
      case Code::min: return out_.intrinsic(is_signed_ ? "smin" : "umin", s_);
      case Code::max: return out_.intrinsic(is_signed_ ? "smax" : "umax", s_);
      case Code::mul: return out_.binary("mul", a, s_[1]);
      case Code::mad: return out_.binary("add", out_.binary("mul", a, s_[1]), s_[2]);
      case Code::mul_wide: return wide_product();
      case Code::mad_wide: return out_.binary("add", wide_product(), s_[2]);
      case Code::mul_hi: return high_half(wide_product());
      case Code::div:
      case Code::rem: return divide();
      case Code::bit_and: return out_.binary("and", a, s_[1]);
      case Code::bit_or: return out_.binary("or", a, s_[1]);
      case Code::bit_xor: return out_.binary("xor", a, s_[1]);
      case Code::bit_not: return out_.invert(a);
      case Code::shl:
      case Code::shr: return shift();
      case Code::funnel_left: return out_.intrinsic("fshl", {s_[1], a, s_[2]});
      case Code::funnel_right: return out_.intrinsic("fshr", {s_[1], a, s_[2]});
      case Code::equal: return out_.compare("eq", a, s_[1]);
      case Code::less: return out_.compare(is_signed_ ? "slt" : "ult", a, s_[1]);
      case Code::less_equal: return out_.compare(is_signed_ ? "sle" : "ule", a, s_[1]);
      case Code::select: return out_.select(s_[2], a, s_[1]);
      case Code::pack: return out_.binary("or", out_.resize(a, 64), out_.binary("shl", out_.resize(s_[1], 64), 32));
      case Code::high_half: return high_half(a);
      case Code::convert:
        return out_.resize(out_.resize(a, isa::bits_of(op_.from)), isa::bits_of(op_.type), isa::is_signed(op_.from));
      default: throw std::logic_error("the JIT has no code for an operation");
    }
  }

 private:
  Term wide_product() {
    return out_.binary("mul", out_.resize(s_[0], 64, is_signed_), out_.resize(s_[1], 64, is_signed_));
  }
  Term high_half(const Term& a) { return out_.resize(out_.binary("lshr", a, 32), 32); }

  Term shift() {
    const Term& a = s_[0];
    const Term count = out_.resize(out_.intrinsic("umin", {s_[1], constant(s_[1].type, a.type.bits - 1)}), a.type.bits);
    if (op_.code == Code::shr && is_signed_) return out_.binary("ashr", a, count);
    const Term shifted = out_.binary(op_.code == Code::shl ? "shl" : "lshr", a, count);
    return out_.select(out_.compare("ult", s_[1], a.type.bits), shifted, constant(a.type, 0));
  }

  /// Only for words. LLVM leaves a division by zero or one that overflows undefined, so those divide by 1.
  Term divide() {
    const Term& a = s_[0];
    const Term& b = s_[1];
    const Term by_zero = out_.compare("eq", b, 0);
    Term is_special = by_zero;
    if (is_signed_) {
      const Term overflows = out_.binary("and", out_.compare("eq", a, std::uint64_t{1} << (a.type.bits - 1)),
                                         out_.compare("eq", b, ~std::uint64_t{0}));
      is_special = out_.binary("or", by_zero, overflows);
    }
    const Term divisor = out_.select(is_special, constant(b.type, 1), b);
    Term result;
    if (a.type.lanes == 1 || b.is_constant()) {
      result = out_.binary(is_signed_ ? "sdiv" : "udiv", a, divisor);
    } else {
      // Vector units divide only floats, and a quotient of doubles is close enough to truncate.
      const auto to_double = [&](const Term& x) {
        return out_.cast(is_signed_ ? "sitofp" : "uitofp", x, x.type.with_bits(64).as_float());
      };
      result =
          out_.cast(is_signed_ ? "fptosi" : "fptoui", out_.binary("fdiv", to_double(a), to_double(divisor)), a.type);
    }
    if (op_.code == Code::rem) result = out_.binary("sub", a, out_.binary("mul", result, b));
    return out_.select(by_zero, constant(a.type, ~std::uint64_t{0}), result);
  }

  Writer& out_;
  const ir::Op& op_;
  const Terms& s_;
  bool is_signed_;
};

}  // namespace

bool has_arithmetic(const ir::Op& op, isa::CpuLevel cpu) {
  const bool lacks_fma = op.code == Code::mad && isa::is_float(op.type) && cpu == isa::CpuLevel::baseline;
  return op.code == Code::compute ? is_in_long_tail(op, cpu) : !lacks_fma;
}

Term emit_arithmetic(Writer& out, const ir::Op& op, const Terms& sources, bool settles_nan) {
  if (op.code == Code::compute) return emit_long_tail(out, op, sources);
  if (op.code == Code::convert && (isa::is_float(op.type) || isa::is_float(op.from))) {
    return emit_float_conversion(out, op, sources[0], settles_nan);
  }
  const Term result =
      isa::is_float(op.type) ? emit_floating(out, op, sources, settles_nan) : Integers(out, op, sources).emit();
  const bool compares = op.code == Code::equal || op.code == Code::less || op.code == Code::less_equal;
  return compares && op.immediate != 0 ? out.invert(result) : result;
}

}  // namespace warpemu::emulator::jit
