#include "emulator/jit/analysis/shape.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "emulator/facts.hpp"

namespace warpemu::emulator::jit {
namespace {

using ir::Code;
using Bits = std::uint64_t;

constexpr Bits any_bits = ~Bits{0};
constexpr unsigned fewest_row_lanes = 8;
/// Keeps the span of a row far from overflowing a word.
constexpr std::int64_t largest_stride = 1 << 24;

Bits from_lowest_up(Bits bits) { return bits | (0 - bits); }
Bits shifted_up(Bits bits, unsigned count) { return count < 64 ? bits << count : 0; }

class Deriver {
 public:
  Deriver(const ir::Op& op, std::span<const Shape> sources, const Geometry& geometry)
      : op_(op), sources_(sources), geometry_(geometry), is_wide_(op.results[0].width == ir::Width::doubleword) {}

  Derivation derive() {
    Shape shape = std::ranges::any_of(sources_, &Shape::is_varying) ? Shape::varying() : of_operation();
    if (shape.is_varying() && std::ranges::all_of(sources_, &Shape::is_level) && !sources_.empty())
      shape = Shape::uniform();
    shape.by_rows |= std::ranges::any_of(sources_, &Shape::by_rows);
    if (!is_wide_) {
      shape.stride = static_cast<std::int32_t>(shape.stride);
      shape.base_bits &= ~std::uint32_t{0};
    }
    const bool is_predicate = op_.results[0].width == ir::Width::predicate;
    if (shape.is_varying() || shape.stride < -largest_stride || shape.stride > largest_stride ||
        (is_predicate && shape.by_rows)) {
      return {Shape::varying()};
    }
    return {shape, must_not_wrap_};
  }

 private:
  static Shape affine(std::int64_t stride, Bits base_bits) {
    return {.kind = Shape::Kind::affine, .stride = stride, .base_bits = base_bits};
  }

  /// The bits that the lane's share of a value may set, if it never carries into the base; otherwise all.
  [[nodiscard]] Bits lane_bits(const Shape& shape) const {
    if (shape.stride < 0) return any_bits;
    const auto stride = static_cast<Bits>(shape.stride);
    const Bits bits = (std::bit_ceil(stride * (geometry_.row_lanes - 1) + 1) - 1) & from_lowest_up(stride);
    return (bits & shape.base_bits) == 0 ? bits : any_bits;
  }

  static Shape sum(const Shape& a, const Shape& b) {
    if (a.is_varying() || b.is_varying()) return Shape::varying();
    const Bits both = a.base_bits | b.base_bits;
    return affine(static_cast<std::int64_t>(static_cast<Bits>(a.stride) + static_cast<Bits>(b.stride)),
                  both | from_lowest_up(a.base_bits & b.base_bits));
  }

  static Shape negation(const Shape& a) { return affine(-a.stride, from_lowest_up(a.base_bits)); }

  static Shape scaled(const Shape& a, Bits factor) {
    const auto zeros = static_cast<unsigned>(std::countr_zero(factor));
    const Bits bits = shifted_up(std::has_single_bit(factor) ? a.base_bits : from_lowest_up(a.base_bits), zeros);
    return affine(static_cast<std::int64_t>(static_cast<Bits>(a.stride) * factor), bits);
  }

  static Shape product(const Shape& a, const Shape& b) {
    if (a.constant || b.constant) return b.constant ? scaled(a, *b.constant) : scaled(b, *a.constant);
    if (a.stride != 0 || b.stride != 0) return Shape::varying();
    return affine(0, shifted_up(from_lowest_up(a.base_bits), static_cast<unsigned>(std::countr_zero(b.base_bits))));
  }

  Shape widened(std::size_t index, bool is_signed) {
    Shape shape = sources_[index];
    if (shape.stride != 0 && lane_bits(shape) == any_bits) must_not_wrap_ = index;
    const auto extend = [&](Bits bits) {
      return is_signed ? static_cast<Bits>(static_cast<std::int32_t>(bits)) : bits & ~std::uint32_t{0};
    };
    shape.base_bits = extend(shape.base_bits);
    if (shape.constant) shape.constant = extend(*shape.constant);
    return shape;
  }

  [[nodiscard]] Shape bitwise() const {
    const bool first_is_level = sources_[0].stride == 0;
    const Shape& a = sources_[first_is_level ? 1 : 0];
    const Shape& b = sources_[first_is_level ? 0 : 1];
    const Bits lanes = a.stride == 0 ? 0 : lane_bits(a);
    if (b.stride != 0 || lanes == any_bits) return Shape::varying();
    const bool misses_lanes = (lanes & b.base_bits) == 0;
    if (op_.code != Code::bit_and) return misses_lanes ? affine(a.stride, a.base_bits | b.base_bits) : Shape::varying();
    if (misses_lanes) return affine(0, a.base_bits & b.base_bits);
    return (lanes & ~b.constant.value_or(0)) == 0 ? affine(a.stride, a.base_bits & b.base_bits) : Shape::varying();
  }

  [[nodiscard]] Shape shifted() const {
    const Shape& a = sources_[0];
    const std::optional<Bits>& count = sources_[1].constant;
    if (!count || *count >= (is_wide_ ? 64U : 32U)) return Shape::varying();
    if (op_.code == Code::shl) return scaled(a, Bits{1} << *count);
    const Bits lanes = a.stride == 0 ? 0 : lane_bits(a);
    const Bits sign = Bits{1} << (is_wide_ ? 63 : 31);
    const bool may_be_negative = isa::is_signed(op_.type) && (a.base_bits & sign) != 0;
    return lanes >> *count == 0 ? affine(0, may_be_negative ? any_bits : a.base_bits >> *count) : Shape::varying();
  }

  Shape converted() {
    if (isa::is_float(op_.type) || isa::is_float(op_.from) || isa::bits_of(op_.from) < 32) return Shape::varying();
    const Shape shape = is_wide_ ? widened(0, isa::is_signed(op_.from)) : sources_[0];
    return affine(shape.stride, shape.base_bits);
  }

  [[nodiscard]] Shape thread_index() const {
    const Bits bits = std::bit_ceil(geometry_.block[op_.immediate]) - 1;
    if (bits == 0 && op_.immediate != 0) return affine(0, 0);
    if (!geometry_.is_regular) return Shape::varying();
    if (op_.immediate == 0) return affine(1, bits & ~Bits{geometry_.row_lanes - 1});
    return {.kind = Shape::Kind::affine, .by_rows = geometry_.rows() > 1, .base_bits = bits};
  }

  [[nodiscard]] Shape launch_fact() const {
    const std::size_t axis = (op_.immediate - offsetof(LaunchFacts, block)) / sizeof(std::uint32_t);
    return axis < geometry_.block.size() ? Shape::of_constant(geometry_.block[axis]) : Shape::uniform();
  }

  /// Varying stands for "nothing special": level sources always give a level result.
  Shape of_operation() {
    const bool is_signed = isa::is_signed(op_.type);
    switch (op_.code) {
      case Code::thread_index: return thread_index();
      case Code::launch_fact: return launch_fact();
      case Code::lane_index:
        return {Shape::Kind::affine, geometry_.rows() > 1, 1, isa::warp_size - geometry_.row_lanes};
      case Code::parameter:
      case Code::block_fact:
      case Code::warp_index: return Shape::uniform();
      case Code::convert: return converted();
      case Code::move: return affine(sources_[0].stride, sources_[0].base_bits);
      default: break;
    }
    if (isa::is_float(op_.type) || op_.type == isa::Type::pred) return Shape::varying();
    switch (op_.code) {
      case Code::add: return sum(sources_[0], sources_[1]);
      case Code::sub: return sum(sources_[0], negation(sources_[1]));
      case Code::neg: return negation(sources_[0]);
      case Code::mul: return product(sources_[0], sources_[1]);
      case Code::mad: return sum(product(sources_[0], sources_[1]), sources_[2]);
      case Code::mul_wide: return product(widened(0, is_signed), widened(1, is_signed));
      case Code::mad_wide: return sum(product(widened(0, is_signed), widened(1, is_signed)), sources_[2]);
      case Code::bit_and:
      case Code::bit_or:
      case Code::bit_xor: return bitwise();
      case Code::shl:
      case Code::shr: return shifted();
      case Code::select: return meet(sources_[0], sources_[1]);
      default: return Shape::varying();
    }
  }

  const ir::Op& op_;
  std::span<const Shape> sources_;
  const Geometry& geometry_;
  bool is_wide_;
  std::optional<std::size_t> must_not_wrap_;
};

}  // namespace

Geometry::Geometry(const isa::Extent& extent)
    : block(extent),
      threads(static_cast<unsigned>(volume(extent))),
      warps((threads + isa::warp_size - 1) / isa::warp_size) {
  if (extent[0] == threads || extent[0] % isa::warp_size == 0) return;
  is_regular = extent[0] >= fewest_row_lanes && isa::warp_size % extent[0] == 0;
  if (is_regular) row_lanes = extent[0];
}

Shape meet(const Shape& a, const Shape& b) {
  if (a.kind == Shape::Kind::unwritten) return meet(b, b);
  if (a.is_varying() || b.is_varying() || a.stride != b.stride) return Shape::varying();
  return {Shape::Kind::affine, a.by_rows || b.by_rows, a.stride, a.base_bits | b.base_bits};
}

Derivation derive(const ir::Op& op, std::span<const Shape> sources, const Geometry& geometry) {
  return Deriver(op, sources, geometry).derive();
}

}  // namespace warpemu::emulator::jit
