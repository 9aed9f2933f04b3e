// What the front end has to say about a place in the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "isa/module.hpp"

namespace warpemu::frontend {

struct Diagnostic {
  enum class Severity : std::uint8_t { error, warning };

  Severity severity = Severity::error;
  std::string file;
  isa::Position position;
  std::string message;
  /// What to do about it, where that is known: "did you mean 'add'?".
  std::string suggestion;
  /// The line in question, or a window of a very long one, and below it a caret.
  std::string excerpt;
};

/// A line of UTF-8 as `Diagnostic::excerpt` holds it, with the `length` bytes at `offset` underlined.
[[nodiscard]] std::string excerpt_of(std::string_view line, std::size_t offset, std::size_t length = 1);

/// `FILE:LINE:COL: error: MESSAGE`, the excerpt and the suggestion, each ending in a newline.
[[nodiscard]] std::string render(const Diagnostic& diagnostic);

}  // namespace warpemu::frontend
