#include "frontend/validation/quoting.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>

#include <fmt/core.h>

namespace warpemu::frontend {

std::string quoted(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string line;
  for (const char c : text.substr(0, longest)) {
    const bool blank = std::isspace(static_cast<unsigned char>(c)) != 0;
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : c;
  }
  return fmt::format("'{}{}'", line, text.size() > longest ? "..." : "");
}

std::string one_of(const isa::Words& words) {
  constexpr std::size_t most = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(words.size(), most); ++i) {
    text += fmt::format("{}.{}", i == 0 ? "" : i + 1 == words.size() ? " or " : ", ", words[i]);
  }
  return words.size() > most ? text + ", ..." : text;
}

}  // namespace warpemu::frontend
