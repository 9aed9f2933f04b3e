#include "runtime/cli/formats/encoding.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "frontend/source/decoding.hpp"

namespace warpemu::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t sample_bytes = 4096;
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
constexpr std::array wide_marks = {"\xff\xfe\0\0"sv, "\0\0\xfe\xff"sv, "\xff\xfe"sv, "\xfe\xff"sv};

/// The byte order mark that makes any piece of the file decode as its start does. Empty for UTF-8.
std::string_view wide_mark_of(const std::string& start) {
  const std::string text = frontend::decode_text(start);
  const auto* mark = std::ranges::find_if(wide_marks, [&](std::string_view candidate) {
    return frontend::decode_text(std::string(candidate) + start) == text;
  });
  return mark == wide_marks.end() ? "" : *mark;
}

}  // namespace

bool is_text(const File& file) {
  const std::string start = file.read_some(0, sample_bytes);
  if (!start.empty() && start.find_first_not_of('\0') == std::string::npos) return false;
  return std::ranges::none_of(frontend::decode_text(start),
                              [](char c) { return frontend::is_control(c) && c != '\n' && c != '\f'; });
}

Utf8Text as_utf8(const File& file) {
  const std::string start = file.read_some(0, sample_bytes);
  const std::string mark(wide_mark_of(start));
  if (mark.empty() && file.size() > chunk_bytes) return {file, start.starts_with(utf8_mark) ? utf8_mark.size() : 0};

  File copy = File::scratch(file.name(), file.size());
  for (std::uint64_t offset = 0; offset < file.size(); offset += chunk_bytes) {
    const std::string piece = frontend::decode_text(mark + file.read_some(offset, chunk_bytes));
    copy.append(std::as_bytes(std::span(piece)));
  }
  return {copy};
}

}  // namespace warpemu::cli
