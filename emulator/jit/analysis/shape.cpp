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
/// Keeps a pattern far from overflowing a word.
constexpr std::int64_t largest_offset = 1 << 29;

Bits from_lowest_up(Bits bits) { return bits | (0 - bits); }
Bits shifted_up(Bits bits, unsigned count) { return count < 64 ? bits << count : 0; }

Shape affine(Bits base_bits, const Pattern& pattern = {}) {
  return {.kind = Shape::Kind::affine, .pattern = pattern, .base_bits = base_bits};
}

/// `offset_of(lane)` computes in wrapping arithmetic.
template <class Function>
Pattern pattern_of(const Function& offset_of) {
  Pattern pattern;
  for (unsigned lane = 0; lane < pattern.size(); ++lane) pattern[lane] = static_cast<std::int64_t>(offset_of(lane));
  return pattern;
}

Bits offset_in(const Shape& shape, unsigned lane) { return static_cast<Bits>(shape.pattern[lane]); }

/// The bits that a value's pattern may set, if it never carries into the base; otherwise all.
Bits pattern_bits(const Shape& shape) {
  Bits bits = 0;
  for (const std::int64_t offset : shape.pattern) bits |= offset < 0 ? any_bits : static_cast<Bits>(offset);
  return (bits & shape.base_bits) == 0 ? bits : any_bits;
}

Shape sum(const Shape& a, const Shape& b) {
  if (a.is_varying() || b.is_varying()) return Shape::varying();
  return affine(a.base_bits | b.base_bits | from_lowest_up(a.base_bits & b.base_bits),
                pattern_of([&](unsigned lane) { return offset_in(a, lane) + offset_in(b, lane); }));
}

Shape scaled(const Shape& a, Bits factor) {
  const auto zeros = static_cast<unsigned>(std::countr_zero(factor));
  return affine(shifted_up(std::has_single_bit(factor) ? a.base_bits : from_lowest_up(a.base_bits), zeros),
                pattern_of([&](unsigned lane) { return offset_in(a, lane) * factor; }));
}

Shape product(const Shape& a, const Shape& b) {
  if (a.constant || b.constant) return b.constant ? scaled(a, *b.constant) : scaled(b, *a.constant);
  if (!a.is_level() || !b.is_level()) return Shape::varying();
  return affine(shifted_up(from_lowest_up(a.base_bits), static_cast<unsigned>(std::countr_zero(b.base_bits))));
}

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
      for (std::int64_t& offset : shape.pattern) offset = static_cast<std::int32_t>(offset);
      shape.base_bits &= ~std::uint32_t{0};
    }
    const auto [least, most] = std::ranges::minmax(shape.pattern);
    const bool is_predicate = op_.results[0].width == ir::Width::predicate;
    if (shape.is_varying() || least < -largest_offset || most > largest_offset || (is_predicate && shape.by_rows))
      return {Shape::varying()};
    return {shape, must_not_wrap_};
  }

 private:
  Shape widened(std::size_t index, bool is_signed) {
    Shape shape = sources_[index];
    if (pattern_bits(shape) == any_bits) must_not_wrap_ = index;
    const auto extend = [&](Bits bits) {
      return is_signed ? static_cast<Bits>(static_cast<std::int32_t>(bits)) : bits & ~std::uint32_t{0};
    };
    shape.base_bits = extend(shape.base_bits);
    if (shape.constant) shape.constant = extend(*shape.constant);
    return shape;
  }

  /// Where patterns and bases have no bits in common, each is combined with its own kind.
  [[nodiscard]] Shape bitwise() const {
    const bool first_is_level = sources_[0].is_level();
    const Shape& a = sources_[first_is_level ? 1 : 0];
    const Shape& b = sources_[first_is_level ? 0 : 1];
    const Bits a_lanes = pattern_bits(a);
    const Bits b_lanes = pattern_bits(b);
    if (a_lanes == any_bits || b_lanes == any_bits) return Shape::varying();
    if (op_.code == Code::bit_and && b.constant) {
      return affine(a.base_bits & b.base_bits,
                    pattern_of([&](unsigned lane) { return offset_in(a, lane) & *b.constant; }));
    }
    if (((a_lanes | b_lanes) & (a.base_bits | b.base_bits)) != 0) return Shape::varying();
    const auto combine = [&](Bits x, Bits y) {
      return op_.code == Code::bit_and ? x & y : op_.code == Code::bit_or ? x | y : x ^ y;
    };
    return affine(op_.code == Code::bit_and ? a.base_bits & b.base_bits : a.base_bits | b.base_bits,
                  pattern_of([&](unsigned lane) { return combine(offset_in(a, lane), offset_in(b, lane)); }));
  }

  [[nodiscard]] Shape shifted() const {
    const Shape& a = sources_[0];
    const std::optional<Bits>& count = sources_[1].constant;
    if (!count || *count >= (is_wide_ ? 64U : 32U)) return Shape::varying();
    if (op_.code == Code::shl) return scaled(a, Bits{1} << *count);
    if (pattern_bits(a) == any_bits) return Shape::varying();
    const Bits sign = Bits{1} << (is_wide_ ? 63 : 31);
    const Bits extension = isa::is_signed(op_.type) && (a.base_bits & sign) != 0 ? from_lowest_up(sign >> *count) : 0;
    return affine(a.base_bits >> *count | extension,
                  pattern_of([&](unsigned lane) { return offset_in(a, lane) >> *count; }));
  }

  Shape converted() {
    if (isa::is_float(op_.type) || isa::is_float(op_.from) || isa::bits_of(op_.from) < 32) return Shape::varying();
    const Shape shape = is_wide_ ? widened(0, isa::is_signed(op_.from)) : sources_[0];
    return affine(shape.base_bits, shape.pattern);
  }

  [[nodiscard]] Shape counting(Bits base_bits, bool by_rows) const {
    return {Shape::Kind::affine, by_rows, pattern_of([&](unsigned lane) { return lane % geometry_.row_lanes; }),
            base_bits};
  }

  [[nodiscard]] Shape thread_index() const {
    const Bits bits = std::bit_ceil(geometry_.block[op_.immediate]) - 1;
    if (bits == 0 && op_.immediate != 0) return affine(0);
    if (!geometry_.is_regular) return Shape::varying();
    if (op_.immediate == 0) return counting(bits & ~Bits{geometry_.row_lanes - 1}, false);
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
      case Code::lane_index: return counting(isa::warp_size - geometry_.row_lanes, geometry_.rows() > 1);
      case Code::parameter:
      case Code::block_fact:
      case Code::warp_index: return Shape::uniform();
      case Code::convert: return converted();
      case Code::move: return affine(sources_[0].base_bits, sources_[0].pattern);
      default: break;
    }
    if (isa::is_float(op_.type) || op_.type == isa::Type::pred) return Shape::varying();
    switch (op_.code) {
      case Code::add: return sum(sources_[0], sources_[1]);
      case Code::sub: return sum(sources_[0], scaled(sources_[1], any_bits));
      case Code::neg: return scaled(sources_[0], any_bits);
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
  if (a.is_varying() || b.is_varying() || a.pattern != b.pattern) return Shape::varying();
  return {Shape::Kind::affine, a.by_rows || b.by_rows, a.pattern, a.base_bits | b.base_bits};
}

Derivation derive(const ir::Op& op, std::span<const Shape> sources, const Geometry& geometry) {
  return Deriver(op, sources, geometry).derive();
}

}  // namespace warpemu::emulator::jit
