// What the front end has to say about a place in the text.
#pragma once

#include <cstdint>
#include <string>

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

/// `FILE:LINE:COL: error: MESSAGE`, the excerpt and the suggestion, each ending in a newline.
[[nodiscard]] std::string render(const Diagnostic& diagnostic);

}  // namespace warpemu::frontend
