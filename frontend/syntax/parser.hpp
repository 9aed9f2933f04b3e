// Reads a module one statement at a time, and finds its way again after an error.
#pragma once

#include <optional>
#include <string_view>

#include "frontend/source/reporter.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend::syntax {

class Parser {
 public:
  Parser(std::string_view code, Reporter& reporter) : rest_(code), reporter_(reporter) {}

  /// Nothing at the end of the code. A statement with a syntax error is reported and comes back as `Unreadable`.
  [[nodiscard]] std::optional<Statement> next();

 private:
  Statement take_unreadable(const char* end);

  std::string_view rest_;
  Reporter& reporter_;
};

}  // namespace warpemu::frontend::syntax
