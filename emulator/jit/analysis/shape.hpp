// How a value varies across the lanes of a warp.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator::jit {

/// Code is compiled for one shape of block. A warp then consists of *rows*, along which `%tid.x` counts up.
struct Geometry {
  explicit Geometry(const isa::Extent& extent);

  [[nodiscard]] unsigned rows() const { return isa::warp_size / row_lanes; }

  isa::Extent block;
  unsigned threads;
  unsigned warps;
  unsigned row_lanes = isa::warp_size;
  /// False when rows are ragged or too many to be worth it. Thread indices are then arbitrary vectors.
  bool is_regular = true;
};

/// A constant for each lane, the same in every row. The first is zero.
using Pattern = std::array<std::int64_t, isa::warp_size>;

/// An affine value is a scalar *base* plus a pattern, in wrapping arithmetic. As a rule the pattern has a stride.
struct Shape {
  enum class Kind : std::uint8_t { unwritten, affine, varying };

  [[nodiscard]] static Shape uniform(std::uint64_t bits = ~std::uint64_t{0}) {
    return {.kind = Kind::affine, .base_bits = bits};
  }
  [[nodiscard]] static Shape of_constant(std::uint64_t value) {
    return {.kind = Kind::affine, .base_bits = value, .constant = value};
  }
  [[nodiscard]] static Shape varying() { return {.kind = Kind::varying}; }

  [[nodiscard]] bool is_varying() const { return kind == Kind::varying; }
  /// The same along each row.
  [[nodiscard]] bool is_level() const { return !is_varying() && pattern == Pattern{}; }
  [[nodiscard]] bool is_uniform() const { return is_level() && !by_rows; }
  friend bool operator==(const Shape&, const Shape&) = default;

  Kind kind = Kind::unwritten;
  /// Each row has a base of its own.
  bool by_rows = false;
  Pattern pattern{};
  /// The bits that may be set in a base.
  std::uint64_t base_bits = 0;
  std::optional<std::uint64_t> constant;
};

/// The shape of a register that holds now one and now the other.
[[nodiscard]] Shape meet(const Shape& a, const Shape& b);

struct Derivation {
  /// If affine, its bases are the operation applied to the sources' bases.
  Shape shape;
  /// That holds only if this source, which is widened, does not wrap around within a row.
  std::optional<std::size_t> must_not_wrap;
};

/// For the first result of a pure operation. No source is `unwritten`.
[[nodiscard]] Derivation derive(const ir::Op& op, std::span<const Shape> sources, const Geometry& geometry);

}  // namespace warpemu::emulator::jit
