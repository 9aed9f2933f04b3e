// Comparing results with what was expected.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

/// An element matches within `ulps` steps of its type, or within `absolute + relative * |expected|`.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  std::uint64_t ulps = 0;
  /// Whether NaNs with other bits, and zeros of the other sign, differ too.
  bool is_bitwise = false;
};

/// What options and launch files call the three.
inline constexpr auto tolerance_kinds = std::to_array<std::string_view>({"atol", "rtol", "ulps"});
void set_tolerance(Tolerance& tolerance, std::string_view kind, std::string_view text);

struct Mismatch {
  std::uint64_t index = 0;
  Bits actual = 0;
  Bits expected = 0;
  /// Infinite when either side is not finite.
  Value distance = 0;
  Value ulps = 0;
};

struct Mismatches {
  std::uint64_t count = 0;
  /// The first few.
  std::vector<Mismatch> first;
  Mismatch worst;
};

/// The arrays have one type and count.
[[nodiscard]] Mismatches find_mismatches(const Array& actual, const Array& expected, const Tolerance& tolerance);

/// `y[17]`, and ` (at 2, 5)` after it in an array of several dimensions.
[[nodiscard]] std::string label_element(std::string_view name, std::uint64_t index, const Shape& shape);
/// `: off by 0.25 (2 ulps)`, or nothing where that makes no sense.
[[nodiscard]] std::string label_distance(const Mismatch& mismatch, Type type);

/// What a report calls the elements: those of `name`, which has `shape`, from `first` on.
struct Naming {
  std::string_view name;
  Shape shape;
  std::uint64_t first = 0;
};

/// How many elements differ, where and by how much; nothing when all match.
[[nodiscard]] std::optional<std::string> describe_mismatch(const Array& actual, const Array& expected,
                                                           const Tolerance& tolerance, const Naming& naming);

}  // namespace warpemu::cli
