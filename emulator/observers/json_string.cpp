#include "emulator/observers/json_string.hpp"

#include <array>
#include <bit>
#include <cstdint>

#include <fmt/core.h>

namespace warpemu::emulator {
namespace {

/// Takes the first character off `text`. A byte that is no part of valid UTF-8 stands for itself, as in Latin-1.
char32_t take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> least_by_length{0, 0, 0x80, 0x800, 0x1'0000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  bool is_valid = length >= 2 && length <= 4 && length <= text.size();
  char32_t character = lead & 0x7fU >> length;
  for (std::size_t i = 1; is_valid && i < length; ++i) {
    is_valid = (text[i] & 0xc0) == 0x80;
    character = character << 6 | (text[i] & 0x3f);
  }
  is_valid =
      is_valid && character >= least_by_length[length] && character <= 0x10'ffff && character >> 11 != 0xd800 >> 11;
  text.remove_prefix(is_valid ? length : 1);
  return is_valid ? character : lead;
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const std::uint32_t c = take_character(text);
    if (c > 0xffff) {
      json += fmt::format("\\u{:04x}\\u{:04x}", 0xd800 + ((c - 0x1'0000) >> 10), 0xdc00 + (c & 0x3ff));
    } else if (c < ' ' || c > '~' || c == '"' || c == '\\') {
      json += fmt::format("\\u{:04x}", c);
    } else {
      json += static_cast<char>(c);
    }
  }
  return json + '"';
}

}  // namespace warpemu::emulator
