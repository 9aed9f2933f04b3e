#include "runtime/cli/text.hpp"

#include <charconv>

namespace warpemu::cli {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(trim(text.substr(0, end)));
  }
  parts.push_back(trim(text));
  return parts;
}

Cut cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {.head = trim(text)};
  return {.head = trim(text.substr(0, at)), .tail = trim(text.substr(at + 1)), .found = true};
}

std::optional<std::uint64_t> to_count(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count, hexadecimal ? 16 : 10);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return count;
}

}  // namespace warpemu::cli
