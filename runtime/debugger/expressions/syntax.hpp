// The expressions of `print`, watchpoints and conditions, as docs/debugger.md describes them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isa/types.hpp"

namespace warpemu::debugger {

// clang-format off
enum class Operator : std::uint8_t {
  none, either, both, equal, unequal, less_equal, greater_equal, less, greater,
  add, subtract, multiply, divide, remainder, bit_or, bit_xor, bit_and, shift_left, shift_right,
};
// clang-format on

inline constexpr auto special_names = std::to_array<std::string_view>(
    {"%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x",
     "%nctaid.y", "%nctaid.z", "%laneid", "%warpid", "%gridid"});

struct Expression {
  enum class Kind : std::uint8_t {
    number,   ///< `bits` of `type`, which is `b64` for a hexadecimal one.
    name,     ///< A register, a special register, a buffer or a variable.
    element,  ///< `name[operand]…`
    range,    ///< `name[first:end]`, with one operand if the end is left out.
    memory,   ///< `space.type[operand]`
    repeat,   ///< `place@count`
    address,  ///< `&place`
    binary,   ///< Unary operators are written as these.
  };

  Kind kind = Kind::number;
  std::string name;
  Operator op = Operator::none;
  isa::Space space = isa::Space::generic;
  isa::Type type = isa::Type::s64;
  std::uint64_t bits = 0;
  std::vector<Expression> operands;
};

/// Throws `InputError`.
[[nodiscard]] Expression parse_expression(std::string_view text);

}  // namespace warpemu::debugger
