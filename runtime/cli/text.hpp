// Small operations on the text of options and files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/api/text.hpp"

namespace warpemu::cli {

using internal::lower_case;
using internal::trim;

[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The trimmed parts between separators; one empty part for an empty text.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// The text before and after the first separator, both trimmed. Without a separator, all is `head`.
struct Cut {
  std::string_view head;
  std::string_view tail;
  bool found = false;
};
[[nodiscard]] Cut cut(std::string_view text, char separator);

/// A whole number without a sign, decimal or `0x` hexadecimal.
[[nodiscard]] std::optional<std::uint64_t> to_count(std::string_view text);

}  // namespace warpemu::cli
