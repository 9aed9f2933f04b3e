// The shape and the arguments of a launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <warpemu/buffer.hpp>

namespace warpemu {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  friend bool operator==(const Dim3&, const Dim3&) = default;
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  /// Dynamic shared memory for each block.
  std::size_t shared_bytes = 0;
  /// In blocks. Without one, the kernel's `.reqnctapercluster` applies, if it has that.
  std::optional<Dim3> cluster;
  /// Gives the kernel a grid-wide barrier. The device must be able to hold all its blocks at once.
  bool cooperative = false;
};

/// The value of one kernel parameter. Its size must be the parameter's. A number must also be of the parameter's kind,
/// integer or floating-point, unless the parameter is plain bits.
class Argument {
 public:
  enum class Kind : std::uint8_t { bytes, integer, floating };

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Argument(Number value)  // NOLINT(google-explicit-constructor): arguments read as a plain list.
      : Argument(std::as_bytes(std::span(&value, 1)), std::is_integral_v<Number> ? Kind::integer : Kind::floating) {}

  /// The buffer's device address.
  Argument(const Buffer& buffer) : Argument(buffer.address()) {}  // NOLINT(google-explicit-constructor)

  /// Any other value, such as a structure.
  explicit Argument(std::span<const std::byte> bytes) : Argument(bytes, Kind::bytes) {}

  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bytes_; }
  [[nodiscard]] Kind kind() const noexcept { return kind_; }

 private:
  Argument(std::span<const std::byte> bytes, Kind kind) : bytes_(bytes.begin(), bytes.end()), kind_(kind) {}

  std::vector<std::byte> bytes_;
  Kind kind_;
};

}  // namespace warpemu
