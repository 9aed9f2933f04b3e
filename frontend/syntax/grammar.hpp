// Parses one statement.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend::syntax {

struct Mismatch : std::exception {
  Mismatch(const char* position, std::string expectation) : where(position), expected(std::move(expectation)) {}
  [[nodiscard]] const char* what() const noexcept override { return expected.c_str(); }

  const char* where;
  /// "';'" or "an operand".
  std::string expected;
};

/// The statement that `code`, which has no comments, starts with. Throws a `Mismatch`, or a `Refusal` for a constant
/// that has no value.
[[nodiscard]] Statement parse_statement(std::string_view code);

}  // namespace warpemu::frontend::syntax
