// What a user may write for an array, such as `f32:1000:iota` or `y.npy`, and the array that it stands for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/cli/arrays/array.hpp"
#include "runtime/cli/formats/formats.hpp"

namespace warpemu::cli {

// Numbers stay text until their type is known, so that each is rounded once.
struct Zeros {};
struct Iota {
  std::string start = "0";
  std::string step = "1";
};
struct Random {
  /// Both, or neither.
  std::string low;
  std::string high;
};
struct List {
  std::vector<std::string> values;
};
using Fill = std::variant<Zeros, Iota, Random, List, DataFile>;

/// What is left out comes from the fill, or else from `ArrayContext`.
struct ArraySpec {
  std::optional<Type> type;
  std::optional<Shape> shape;
  std::optional<Fill> fill;
};

/// `[TYPE[:SHAPE]][:FILL]`. Relative paths start from `folder`.
[[nodiscard]] ArraySpec parse_array_spec(std::string_view text, const std::filesystem::path& folder = {});
[[nodiscard]] Fill parse_fill(std::string_view text, const std::filesystem::path& folder = {});

struct ArrayContext {
  /// `random` depends on these two alone.
  std::string_view name;
  std::uint64_t seed = 0;
  std::optional<Type> default_type;
  std::optional<Shape> default_shape;
};

/// Opens and checks any file. Without a fill, the array is zeros.
[[nodiscard]] Array make_array(const ArraySpec& spec, const ArrayContext& context);

}  // namespace warpemu::cli
