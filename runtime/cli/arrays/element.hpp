// One element of a buffer: its types, its value, and its text.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/types.hpp"

namespace warpemu::cli {

using isa::Type;

/// An element as it lies in memory, extended with zeros.
using Bits = std::uint64_t;
/// Holds the value of any element exactly.
using Value = long double;
static_assert(std::numeric_limits<Value>::digits >= 64 && std::endian::native == std::endian::little);

/// The type of that name, if a buffer can have it. A `pred` is a byte that is 0 or 1.
[[nodiscard]] std::optional<Type> find_element_type(std::string_view name);
/// The same, refusing any other name.
[[nodiscard]] Type element_type(std::string_view name);

/// The bits of a floating-point type's significand, with the implied one.
[[nodiscard]] int precision_of(Type type);

[[nodiscard]] Value value_of(Type type, Bits bits);
/// The nearest value of a floating-point type, or infinity.
[[nodiscard]] Bits round_to_float(Type type, Value value);
/// Rounds to the nearest float. Refuses a value that is too large, or no integer for an integer type. A `b` type takes
/// both signed and unsigned values.
[[nodiscard]] Bits to_element(Type type, Value value);

/// Whether `text` is an integer, a float such as `-1.5e3`, `nan` or `0f3F800000`, a truth value, or none of these.
enum class Literal : std::uint8_t { none, integer, floating };
[[nodiscard]] Literal classify_literal(std::string_view text);

/// As `to_element`, from a literal. A hexadecimal integer gives the element's bits, whatever its type.
[[nodiscard]] Bits parse_element(Type type, std::string_view text);
/// Floats take the shortest form that reads back the same, and `b` types are hexadecimal.
[[nodiscard]] std::string format_element(Type type, Bits bits);

/// A view of elements that lie side by side.
class Elements {
 public:
  Elements(Type type, std::span<std::byte> bytes) : width_(isa::bytes_of(type)), bytes_(bytes) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size() / width_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  [[nodiscard]] Bits operator[](std::size_t index) const {
    Bits bits = 0;
    copy(&bits, &bytes_[index * width_]);
    return bits;
  }
  void set(std::size_t index, Bits bits) const { copy(&bytes_[index * width_], &bits); }

 private:
  /// A copy of a constant size is a single move.
  void copy(void* to, const void* from) const {
    switch (width_) {
      case 1: std::memcpy(to, from, 1); break;
      case 2: std::memcpy(to, from, 2); break;
      case 4: std::memcpy(to, from, 4); break;
      default: std::memcpy(to, from, 8);
    }
  }

  std::size_t width_;
  std::span<std::byte> bytes_;
};

}  // namespace warpemu::cli
