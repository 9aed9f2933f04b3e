// Lays out diagnostics for a terminal.
#include "frontend/diagnostic.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "frontend/source/decoding.hpp"

namespace warpemu::frontend {
namespace {

/// How many bytes of a long line are shown on each side of the caret.
constexpr std::size_t context_bytes = 100;

std::size_t start_of_character(std::string_view line, std::size_t offset) {
  while (offset > 0 && offset < line.size() && continues_character(line[offset])) --offset;
  return offset;
}

}  // namespace

std::string excerpt_of(std::string_view line, std::size_t offset, std::size_t length) {
  offset = std::min(offset, line.size());
  const std::size_t first = start_of_character(line, offset - std::min(offset, context_bytes));
  const std::size_t last = start_of_character(line, std::min(line.size(), offset + context_bytes));

  std::string shown = first > 0 ? "..." : "";
  std::string marks(shown.size(), ' ');
  for (std::size_t i = first; i < last; ++i) {
    shown += is_control(line[i]) ? '?' : line[i];
    if (i < offset && !continues_character(line[i])) marks += line[i] == '\t' ? '\t' : ' ';
  }
  marks += '^';
  for (std::size_t i = offset + 1; i < std::min(last, offset + length); ++i) {
    if (!continues_character(line[i])) marks += '~';
  }
  return fmt::format("{}{}\n{}", shown, last < line.size() ? "..." : "", marks);
}

std::string render(const Diagnostic& diagnostic) {
  const bool is_error = diagnostic.severity == Diagnostic::Severity::error;
  std::string text = fmt::format("{}:{}:{}: {}: {}\n", diagnostic.file, diagnostic.position.line,
                                 diagnostic.position.column, is_error ? "error" : "warning", diagnostic.message);
  if (!diagnostic.excerpt.empty()) text += diagnostic.excerpt + '\n';
  if (!diagnostic.suggestion.empty()) text += fmt::format("note: {}\n", diagnostic.suggestion);
  return text;
}

}  // namespace warpemu::frontend
