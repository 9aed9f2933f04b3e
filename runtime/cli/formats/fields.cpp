#include "runtime/cli/formats/fields.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

constexpr std::size_t window_bytes = std::size_t{64} << 10;
/// More than any number needs, even a double written out in full.
constexpr std::size_t longest_field = 2000;

bool ends_line(char c) { return c == '\n' || c == '\r'; }

/// What word processors and web pages put in the place of plain characters.
void replace_lookalikes(std::string& text) {
  constexpr auto lookalikes = std::to_array<std::pair<std::string_view, std::string_view>>({{"\u2212", "-"},
                                                                                            {"\u2013", "-"},
                                                                                            {"\u00a0", " "},
                                                                                            {"\u202f", " "},
                                                                                            {"\ufeff", ""},
                                                                                            {"\u200b", ""},
                                                                                            {"\u221e", "inf"}});
  if (std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; })) return;
  for (const auto& [odd, plain] : lookalikes) {
    for (std::size_t at = 0; (at = text.find(odd, at)) != std::string::npos;) text.replace(at, odd.size(), plain);
  }
}

}  // namespace

FieldReader::FieldReader(const Utf8Text& text, char separator, std::uint64_t end)
    : file_(text.file), separator_(separator), offset_(text.start), end_(end) {}

std::optional<char> FieldReader::peek(std::size_t ahead) {
  if (at_ + ahead >= window_.size()) {
    offset_ += std::exchange(at_, 0);
    window_ = file_.read_some(offset_, std::min(window_bytes, end_ - offset_));
    if (ahead >= window_.size()) return std::nullopt;
  }
  return window_[at_ + ahead];
}

/// Follows a `peek` that found something.
char FieldReader::take() {
  const char c = window_[at_++];
  if (c == '\r' && peek() == '\n') ++at_;
  if (ends_line(c)) ++line_;
  return c;
}

/// Brackets count, so that a printed list reads too, and so does the Ctrl-Z with which DOS ends a file.
bool FieldReader::is_blank(char c) const {
  return c == ' ' || c == '[' || c == ']' || c == '\x1a' || c == '\f' || (c == '\t' && separator_ != '\t');
}

void FieldReader::skip_blanks_and_comment() {
  while (peek() && is_blank(*peek())) take();
  // Without a space, `#` starts a spreadsheet's error, such as #N/A, which must not pass unnoticed.
  if (peek() != '#') return;
  if (const char after = peek(1).value_or(' '); after != ' ' && after != '#' && !ends_line(after)) return;
  while (peek() && !ends_line(*peek())) take();
}

void FieldReader::keep(char c) {
  if (field_.text.size() < longest_field) field_.text += c;
  if (field_.text.size() == longest_field) field_.text += "...";
}

void FieldReader::read_quoted() {
  take();
  while (peek()) {
    const char c = take();
    if (c == '"' && peek() != '"') return;
    keep(c == '"' ? take() : c);
  }
  keep('"');  // Never closed: what it swallowed is no number.
}

const Field* FieldReader::next() {
  if (!peek() && field_.ends_row) return nullptr;
  field_.text.clear();
  field_.line = line_;
  skip_blanks_and_comment();
  field_.is_quoted = peek() == '"';
  if (field_.is_quoted) read_quoted();
  const auto ends_field = [&](char c) { return ends_line(c) || (separator_ == ' ' ? is_blank(c) : c == separator_); };
  for (auto c = peek(); c && !ends_field(*c); c = peek()) {
    if (is_blank(*c)) {
      skip_blanks_and_comment();
      keep(' ');
    } else {
      keep(take());
    }
  }
  field_.ends_row = !peek() || ends_line(take());
  replace_lookalikes(field_.text);
  if (field_.text.starts_with(' ') || field_.text.ends_with(' ')) field_.text = std::string(trim(field_.text));
  return &field_;
}

}  // namespace warpemu::cli
