// Arrays made from a rule. Launch files depend on their exact values, which must never change.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

/// The values, one for each element; or one value, repeated.
[[nodiscard]] Array listed_array(Type type, const Shape& shape, std::span<const std::string> values);

/// `start + step * i`. Integers wrap around; floats are computed as doubles and rounded, at worst to infinity.
[[nodiscard]] Array iota_array(Type type, const Shape& shape, std::string_view start, std::string_view step);

/// SplitMix64, whose outputs can be had in any order. Each buffer has its own, so adding one changes no other.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::string_view name);
  [[nodiscard]] std::uint64_t operator[](std::uint64_t index) const;

 private:
  std::uint64_t key_;
};

/// Floats in [0, 1), and integers over their whole range.
[[nodiscard]] Array random_array(Type type, const Shape& shape, RandomStream stream);
/// From `low` to `high`, both included.
[[nodiscard]] Array random_array(Type type, const Shape& shape, RandomStream stream, std::string_view low,
                                 std::string_view high);

}  // namespace warpemu::cli
