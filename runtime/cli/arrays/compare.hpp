// Comparing results with what was expected.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

/// An element matches within `ulps` steps of its type, or within `absolute + relative * |expected|`.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  std::uint64_t ulps = 0;
};

/// What options and launch files call the three.
inline constexpr auto tolerance_kinds = std::to_array<std::string_view>({"atol", "rtol", "ulps"});
void set_tolerance(Tolerance& tolerance, std::string_view kind, std::string_view text);

/// What a report calls the elements: those of `name`, which has `shape`, from `first` on.
struct Naming {
  std::string_view name;
  Shape shape;
  std::uint64_t first = 0;
};

/// How many elements differ, where and by how much; nothing when all match. The arrays have one type and count.
[[nodiscard]] std::optional<std::string> describe_mismatch(const Array& actual, const Array& expected,
                                                           const Tolerance& tolerance, const Naming& naming);

}  // namespace warpemu::cli
