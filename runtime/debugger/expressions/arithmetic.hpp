// What an expression's operators compute, in all lanes at once.
#pragma once

#include "runtime/debugger/expressions/syntax.hpp"
#include "runtime/debugger/views.hpp"

namespace warpemu::debugger {

/// A lane's value, exactly. A type that is no single number counts as its bits.
[[nodiscard]] long double value_of(const Register& operand, unsigned lane);
/// The lanes that have a value, and one other than zero.
[[nodiscard]] LaneMask true_lanes(const Register& operand);

/// Has a number that is written in an expression mean what it would in an instruction of that type.
void adapt_literal(Register& literal, isa::Type type);

/// Comparisons are exact, and integers have 64 bits. A lane has no result if it lacks an operand that it needs, or
/// divides an integer by zero. Throws `InputError` for an operator that floats do not have.
[[nodiscard]] Register apply(Operator op, const Register& left, const Register& right);

}  // namespace warpemu::debugger
