#include "runtime/debugger/expressions/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "emulator/lanes.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/cli/arrays/element.hpp"

namespace warpemu::debugger {
namespace {

using cli::Value;
using emulator::EachLane;
using emulator::lane_bit;
using isa::Type;
/// Holds signed and unsigned doublewords alike.
__extension__ using Integer = __int128;

bool is_one_float(Type type) {
  return type == Type::f32 || type == Type::f64 || type == Type::f16 || type == Type::bf16;
}
bool is_unsigned_doubleword(Type type) { return type == Type::u64 || type == Type::b64; }

bool compare(Operator op, Value a, Value b) {
  switch (op) {
    case Operator::equal: return a == b;
    case Operator::unequal: return a != b;
    case Operator::less: return a < b;
    case Operator::less_equal: return a <= b;
    case Operator::greater: return a > b;
    default: return a >= b;
  }
}

double compute(Operator op, double a, double b) {
  switch (op) {
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return a / b;
    default: return std::fmod(a, b);
  }
}

std::uint64_t compute(Operator op, Integer a, Integer b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  switch (op) {
    case Operator::add: return x + y;
    case Operator::subtract: return x - y;
    case Operator::multiply: return x * y;
    case Operator::divide: return static_cast<std::uint64_t>(a / b);
    case Operator::remainder: return static_cast<std::uint64_t>(a % b);
    case Operator::bit_or: return x | y;
    case Operator::bit_xor: return x ^ y;
    case Operator::bit_and: return x & y;
    case Operator::shift_left: return y < 64 ? x << y : 0;
    default: return static_cast<std::uint64_t>(a >> std::min<std::uint64_t>(y, 64));
  }
}

Register truth(LaneMask holds, LaneMask written) {
  Register result{.type = Type::pred, .written = written};
  for (const unsigned lane : EachLane(holds & written)) result.values[lane] = 1;
  return result;
}

Register on_floats(Operator op, const Register& left, const Register& right) {
  if (op > Operator::remainder) internal::refuse("the operators on bits take no floats");
  const Type type = left.type == Type::f64 || right.type == Type::f64 ? Type::f64 : Type::f32;
  Register result{.type = type, .written = left.written & right.written};
  for (const unsigned lane : EachLane(result.written)) {
    const auto [a, b] = std::pair<double, double>(value_of(left, lane), value_of(right, lane));
    result.values[lane] = cli::round_to_float(type, compute(op, a, b));
  }
  return result;
}

Register on_integers(Operator op, const Register& left, const Register& right) {
  const bool is_unsigned = is_unsigned_doubleword(left.type) || is_unsigned_doubleword(right.type);
  Register result{.type = is_unsigned ? Type::u64 : Type::s64, .written = left.written & right.written};
  if (op == Operator::divide || op == Operator::remainder) result.written &= true_lanes(right);
  for (const unsigned lane : EachLane(result.written)) {
    result.values[lane] =
        compute(op, static_cast<Integer>(value_of(left, lane)), static_cast<Integer>(value_of(right, lane)));
  }
  return result;
}

}  // namespace

Value value_of(const Register& operand, unsigned lane) {
  const bool is_number = is_one_float(operand.type) || isa::is_signed(operand.type) || operand.type == Type::e4m3 ||
                         operand.type == Type::e5m2;
  return is_number ? cli::value_of(operand.type, operand.values[lane]) : operand.values[lane];
}

LaneMask true_lanes(const Register& operand) {
  LaneMask lanes = 0;
  for (const unsigned lane : EachLane(operand.written)) lanes |= value_of(operand, lane) != 0 ? lane_bit(lane) : 0;
  return lanes;
}

void adapt_literal(Register& literal, Type type) {
  if (is_one_float(type) && literal.type == Type::f64) {
    literal.values.fill(cli::round_to_float(type, value_of(literal, 0)));
    literal.type = type;
  } else if (isa::is_signed(type) && literal.type == Type::b64 && literal.values[0] >> (isa::bits_of(type) - 1) <= 1) {
    literal.type = type;
  }
}

Register apply(Operator op, const Register& left, const Register& right) {
  const LaneMask in_both = left.written & right.written;
  if (op == Operator::either) return truth(true_lanes(left) | true_lanes(right), in_both | true_lanes(left));
  if (op == Operator::both)
    return truth(true_lanes(left) & true_lanes(right), in_both | (left.written & ~true_lanes(left)));
  if (op <= Operator::greater) {
    LaneMask holds = 0;
    for (const unsigned lane : EachLane(in_both)) {
      holds |= compare(op, value_of(left, lane), value_of(right, lane)) ? lane_bit(lane) : 0;
    }
    return truth(holds, in_both);
  }
  return isa::is_float(left.type) || isa::is_float(right.type) ? on_floats(op, left, right)
                                                               : on_integers(op, left, right);
}

}  // namespace warpemu::debugger
