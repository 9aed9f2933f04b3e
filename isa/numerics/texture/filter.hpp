// The weighted sums of the texture unit, which takes four texels at a time. docs/fidelity.md has the rules in words.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/numerics/texture/texel.hpp"

namespace warpemu::isa::texture {

/// Fractions of a texel, fractions of a level and weights are all counted in 256ths.
inline constexpr std::int32_t whole = 256;

/// The part of `weight` that goes to the farther of two texels. The rest goes to the nearer.
[[nodiscard]] constexpr std::int32_t share_of(std::int32_t weight, std::int32_t fraction) {
  return (weight * fraction + whole / 2) / whole;
}

/// Four texels, in rows.
struct Quad {
  void spread(std::int32_t weight, std::int32_t x_fraction, std::int32_t y_fraction) {
    const std::int32_t right = share_of(weight, x_fraction);
    const std::int32_t first = share_of(weight - right, whole - y_fraction);
    const std::int32_t last = share_of(right, y_fraction);
    weights = {first, right - last, weight - right - first, last};
    is_used = {true, x_fraction != 0, y_fraction != 0, x_fraction != 0 && y_fraction != 0};
  }

  /// For a texel that does not exist, beyond the corner of a cube: the other three share its weight.
  void leave_out(unsigned texel) {
    const std::int32_t third = share_of(weights[texel], 85);
    weights[texel ^ 1] += third;
    weights[texel ^ 2] += third;
    weights[texel ^ 3] += weights[texel] - 2 * third;
    weights[texel] = 0;
    is_used.fill(true);
    is_used[texel] = false;
  }

  std::array<Texel, 4> texels{};
  std::array<std::int32_t, 4> weights{};
  /// A NaN or an infinity counts if it is used, even when its weight has been rounded to zero.
  std::array<bool, 4> is_used{};
};

/// One channel of a filtered fetch. The weights of all its quads add up to `whole`.
class Blend {
 public:
  /// The one or two quads of a level.
  void add(Encoding encoding, std::span<const Quad> quads, unsigned channel);
  [[nodiscard]] std::uint32_t result(Encoding encoding) const;

 private:
  /// Of one quad, exact but for the alignment of its texels to the largest.
  struct Sum {
    std::int64_t value = 0;
    int exponent = 0;
  };

  [[nodiscard]] Sum sum_of_floats(Encoding encoding, const Quad& quad, unsigned channel);
  [[nodiscard]] static Sum sum_of_srgb(const Quad& quad, unsigned channel);
  [[nodiscard]] std::uint32_t float_result(Encoding encoding) const;

  std::int64_t sum_ = 0;
  /// Of a floating-point sum, biased as in an f32. It moves in steps of four.
  int exponent_ = 3;
  bool is_negative_zero_ = true;
  /// The sum of the infinities and NaNs.
  float not_finite_ = 0;
};

}  // namespace warpemu::isa::texture
