#define TOML_IMPLEMENTATION
#include "runtime/api/toml.hpp"

#include <algorithm>

namespace warpemu::internal {
namespace {

constexpr unsigned most_dots_in_key = 32;

/// The last character of the string that starts at `start`, or of the text.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const std::string quotes(text.substr(start).starts_with(std::string(3, mark)) ? 3 : 1, mark);
  std::size_t at = start + quotes.size();
  while (at < text.size() && !text.substr(at).starts_with(quotes)) at += mark == '"' && text[at] == '\\' ? 2 : 1;
  // A long string may end in quotes of its own.
  return std::min(quotes.size() == 1 ? at + 1 : text.find_first_not_of(mark, at), text.size()) - 1;
}

}  // namespace

toml::table parse_toml(std::string_view text) {
  unsigned dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = end_of_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots > most_dots_in_key) {
      const auto line = static_cast<toml::source_index>(1 + std::ranges::count(text.substr(0, at), '\n'));
      throw toml::parse_error("this key has too many parts", toml::source_position{line, 1});
    }
  }
  return toml::parse(text);
}

std::string explain(const toml::parse_error& error) {
  std::string message(error.description());
  const std::size_t colon = message.find(": ");
  if (message.starts_with("Error while parsing") && colon != std::string::npos) message.erase(0, colon + 2);
  if (message.find("escape sequence") != std::string::npos) message += "; write paths with / or in 'single quotes'";
  return message;
}

}  // namespace warpemu::internal
