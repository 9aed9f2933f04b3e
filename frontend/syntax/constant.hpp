// Literals and the arithmetic of constant expressions. Every function here refuses what is not legal.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/types.hpp"

namespace warpemu::frontend::syntax {

struct Constant {
  /// `s64`, `u64`, `f64`, or `f32` for a `0f` literal.
  isa::Type type = isa::Type::s64;
  std::uint64_t bits = 0;
};

/// A binary operator and its right operand.
struct Operation {
  std::string_view symbol;
  Constant operand;
};

[[nodiscard]] Constant read_number(std::string_view text);

/// The bits of a constant that has to be an integer.
[[nodiscard]] std::uint64_t integer_of(Constant constant, std::string_view where);

/// Applies `+`, `-`, `!`, `~` or the type of a cast.
[[nodiscard]] Constant apply_unary(std::string_view symbol, Constant operand);

/// The value of `first a b c d ...`, under C's precedence.
[[nodiscard]] Constant fold(Constant first, std::span<const Operation> operations);

/// `condition ? a : b`
[[nodiscard]] Constant choose(Constant condition, Constant a, Constant b, std::string_view where);

/// The position of the byte that a mask such as `0xff00` selects, in bits.
[[nodiscard]] std::uint8_t shift_of_mask(std::string_view text);

}  // namespace warpemu::frontend::syntax
