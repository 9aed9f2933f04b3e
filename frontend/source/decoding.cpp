// Detects a text's encoding and converts it.
#include "frontend/source/decoding.hpp"

#include <array>
#include <cstddef>
#include <iterator>

#include <boost/locale/utf.hpp>

namespace warpemu::frontend {
namespace {

namespace utf = boost::locale::utf;
using namespace std::string_view_literals;

constexpr char32_t replacement_character = 0xfffd;

struct Encoding {
  std::string_view mark;
  std::size_t unit_bytes;
  bool big_endian;
};

// UTF-32 comes first, since one of its marks starts with one of UTF-16's.
constexpr auto wide_encodings = std::to_array<Encoding>(
    {{"\xff\xfe\0\0"sv, 4, false}, {"\0\0\xfe\xff"sv, 4, true}, {"\xff\xfe"sv, 2, false}, {"\xfe\xff"sv, 2, true}});
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

char32_t unit_at(std::string_view bytes, std::size_t index, const Encoding& encoding) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    const std::size_t byte = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
    unit = unit << 8 | static_cast<unsigned char>(bytes[index * encoding.unit_bytes + byte]);
  }
  return unit;
}

/// Without a mark, an encoding shows in the zeros around the first two characters, which are ASCII.
bool is_encoded_in(std::string_view bytes, const Encoding& encoding) {
  const auto is_ascii = [&](std::size_t index) {
    const char32_t unit = unit_at(bytes, index, encoding);
    return unit > 0 && unit < 0x80;
  };
  return bytes.starts_with(encoding.mark) || (bytes.size() >= 2 * encoding.unit_bytes && is_ascii(0) && is_ascii(1));
}

void append(std::string& text, char32_t character) {
  utf::utf_traits<char>::encode(utf::is_valid_codepoint(character) ? character : replacement_character,
                                std::back_inserter(text));
}

template <class Unit>
std::string from_wide(std::string_view bytes, const Encoding& encoding) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = static_cast<Unit>(unit_at(bytes, i, encoding));
  std::string text;
  for (auto next = units.begin(); next != units.end();) append(text, utf::utf_traits<Unit>::decode(next, units.end()));
  return text;
}

std::string from_narrow(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  const char* copied = bytes.begin();
  for (const char* next = copied; next != bytes.end();) {
    const char* const start = next;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) continue;
    text.append(copied, start);
    append(text, static_cast<unsigned char>(*start));
    copied = next = start + 1;
  }
  return text.append(copied, bytes.end());
}

std::string to_utf8(std::string_view bytes) {
  for (const Encoding& encoding : wide_encodings) {
    if (!is_encoded_in(bytes, encoding)) continue;
    return encoding.unit_bytes == 2 ? from_wide<char16_t>(bytes, encoding) : from_wide<char32_t>(bytes, encoding);
  }
  return from_narrow(bytes);
}

/// CR LF and a lone CR become LF. So does CR CR LF, which is what converting a file twice leaves.
void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t i = kept; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (rest.starts_with("\r\n") || rest.starts_with("\r\r\n")) continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

/// Drops the NUL that ends a C string and the Ctrl-Z that ends a DOS file, and the blanks after them.
void trim_terminators(std::string& text) {
  const std::size_t end_of_content = text.find_last_not_of("\0\x1a\n "sv) + 1;
  const std::size_t terminator = text.find_first_of("\0\x1a"sv, end_of_content);
  if (terminator != std::string::npos) text.resize(terminator);
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  std::string text = to_utf8(bytes);
  std::size_t marks = 0;
  while (std::string_view(text).substr(marks).starts_with(utf8_mark)) marks += utf8_mark.size();
  text.erase(0, marks);
  unify_line_ends(text);
  trim_terminators(text);
  return text;
}

char32_t first_character(std::string_view text) {
  const char* next = text.begin();
  return utf::utf_traits<char>::decode(next, text.end());
}

}  // namespace warpemu::frontend
