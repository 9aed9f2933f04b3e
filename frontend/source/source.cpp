// Separates a text's code from its comments, and finds lines and columns.
#include "frontend/source/source.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "frontend/source/decoding.hpp"
#include "frontend/syntax/tokens.hpp"

namespace warpemu::frontend {
namespace {

constexpr std::size_t longest_message = 400;

std::size_t line_length(std::string_view text) { return std::min(text.find('\n'), text.size()); }

/// The preprocessor's `# 12 "file"` or `#line 12 "file"`.
bool is_line_marker(std::string_view text) {
  text.remove_prefix(text.starts_with("#line") ? 5 : 1);
  const std::size_t number = text.find_first_not_of(" \t");
  const std::size_t file = text.find_first_not_of("0123456789 \t");
  return number > 0 && number < file && file < text.size() && (text[file] == '"' || text[file] == '\n');
}

/// cuobjdump's `Fatbin ptx code:`, its rule and its settings. No line of PTX at module scope starts as those do.
std::size_t banner_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && (syntax::is_letter(text[length]) || text[length] == '=')) {
    length += line_length(text.substr(length)) + 1;
  }
  return std::min(length, text.size());
}

/// How many bytes at the start of `text` are not code.
std::size_t remark_length(std::string_view text) {
  switch (text.front()) {
    case '/':
      if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size()) + 2;
      return text.starts_with("//") ? line_length(text) : 0;
    case '#': return is_line_marker(text) ? line_length(text) : 0;
    case '@': return text.starts_with("@@DWARF") ? line_length(text) : 0;
    case 'F': return text.starts_with("Fatbin ") && text.substr(0, 20).find(" code:") < 20 ? banner_length(text) : 0;
    default: return 0;
  }
}

std::string blank_remarks(std::string_view text) {
  std::string code(text);
  for (std::size_t i = 0; i < text.size();) {
    if (text[i] == '"') {
      i = std::min(text.find_first_of("\"\n", i + 1), text.size()) + 1;
    } else if (const std::size_t length = remark_length(text.substr(i)); length > 0) {
      const bool is_closed = i + length <= text.size();
      const std::size_t end = std::min(i + length, text.size());
      for (i += is_closed ? 0 : 2; i < end; ++i) code[i] = text[i] == '\n' ? '\n' : ' ';
    } else {
      ++i;
    }
  }
  return code;
}

/// A message may quote any amount of any text, but must stay one readable line.
std::string tidy(std::string message) {
  if (message.size() > longest_message) {
    std::size_t first = longest_message / 2;
    std::size_t last = message.size() - longest_message / 2;
    while (continues_character(message[first])) --first;
    while (continues_character(message[last])) ++last;
    message.replace(first, last - first, "...");
  }
  std::ranges::replace_if(message, is_control, ' ');
  return message;
}

}  // namespace

Source::Source(std::string name, std::string_view bytes)
    : name_(std::move(name)), text_(decode_text(bytes)), code_(blank_remarks(text_)), line_starts_{0} {
  for (std::size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
    line_starts_.push_back(end + 1);
  }
}

isa::Position Source::position_of(std::string_view where) const {
  const auto offset = static_cast<std::size_t>(where.data() - code_.data());
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {static_cast<std::uint32_t>(next_line - line_starts_.begin()),
          static_cast<std::uint32_t>(offset - *std::prev(next_line) + 1)};
}

std::string_view Source::token_at(isa::Position position) const {
  return syntax::first_token(code().substr(line_starts_[position.line - 1] + position.column - 1));
}

Diagnostic Source::describe(const Complaint& complaint) const {
  const isa::Position position = position_of(complaint.where);
  std::string_view line = std::string_view(text_).substr(line_starts_[position.line - 1]);
  line = line.substr(0, line_length(line));
  const std::string_view before = line.substr(0, position.column - 1);
  const auto column = before.size() - std::ranges::count_if(before, continues_character) + 1;
  return {.severity = complaint.is_warning ? Diagnostic::Severity::warning : Diagnostic::Severity::error,
          .file = name_,
          .position = {position.line, static_cast<std::uint32_t>(column)},
          .message = tidy(complaint.message),
          .suggestion = tidy(complaint.suggestion),
          .excerpt = excerpt_of(line, before.size(), complaint.where.size())};
}

}  // namespace warpemu::frontend
