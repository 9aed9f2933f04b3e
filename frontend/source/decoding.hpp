// Turns a text file's bytes, however it was saved, into UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::frontend {

/// Valid UTF-8 whose lines end in LF, without a byte order mark or trailing NULs. Reads UTF-8, UTF-16 and UTF-32; a
/// byte that is not part of valid UTF-8 is taken as Latin-1.
[[nodiscard]] std::string decode_text(std::string_view bytes);

/// Whether a byte of UTF-8 is not the first of its character.
[[nodiscard]] inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// Whether a terminal might act on the byte instead of showing it.
[[nodiscard]] inline bool is_control(char byte) {
  return (static_cast<unsigned char>(byte) < ' ' && byte != '\t') || byte == '\x7f';
}

/// The character that valid UTF-8 starts with.
[[nodiscard]] char32_t first_character(std::string_view text);

}  // namespace warpemu::frontend
