// PTX's classes of characters, for the grammar and for the code that explains its errors.
#pragma once

#include <algorithm>
#include <string_view>

namespace warpemu::frontend::syntax {

[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\f'; }
[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
/// What may follow the first character of a name.
[[nodiscard]] constexpr bool is_name_part(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

[[nodiscard]] constexpr std::string_view trim_front(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

[[nodiscard]] constexpr std::string_view trim_back(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// The name, number or dotted word that `text` starts with, or else its first byte.
[[nodiscard]] constexpr std::string_view first_token(std::string_view text) {
  if (text.empty() || !(is_name_part(text.front()) || text.front() == '.' || text.front() == '%')) {
    return text.substr(0, 1);
  }
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), is_name_part)};
}

}  // namespace warpemu::frontend::syntax
