// What kernels print.
#pragma once

#include <algorithm>
#include <ranges>
#include <string_view>
#include <vector>

namespace warpemu::diff {

/// Warps print in no fixed order, so only the lines count.
[[nodiscard]] inline std::vector<std::string_view> sorted_lines(std::string_view output) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(output, '\n')) lines.emplace_back(line.begin(), line.end());
  std::ranges::sort(lines);
  return lines;
}

[[nodiscard]] inline bool have_same_lines(std::string_view a, std::string_view b) {
  return sorted_lines(a) == sorted_lines(b);
}

}  // namespace warpemu::diff
