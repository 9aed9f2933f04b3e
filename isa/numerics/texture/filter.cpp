#include "isa/numerics/texture/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpemu::isa::texture {
namespace {

constexpr std::uint32_t sign_bit = 0x8000'0000;
constexpr int bias = 127;
/// Below the last bit of a quad's largest texel.
constexpr int guard_bits = 4;
/// Below the last bit of a number with the accumulator's exponent: the guard bits, the weights', and room for a step.
constexpr int accumulator_bits = guard_bits + 8 + 3;

/// From the exponent of an sRGB sum to that of its last bit.
constexpr int srgb_bias = 29;

struct FloatFormat {
  int fraction_bits;
  /// Of a normal number, biased as in an f32.
  int least_exponent;
};

constexpr FloatFormat float_format(Encoding encoding) {
  return encoding == Encoding::f32 ? FloatFormat{23, 1} : FloatFormat{10, bias - 14};
}

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52); }

/// The bits of `srgb_intensity` that are dropped in a quad with this largest code.
int srgb_shift(std::uint32_t code) {
  constexpr std::array<std::uint32_t, 7> steps = {32, 48, 64, 96, 136, 184, 248};
  return 2 + static_cast<int>(std::ranges::upper_bound(steps, code) - steps.begin());
}

std::int64_t sum_of_integers(Encoding encoding, const Quad& quad, unsigned channel) {
  std::int64_t sum = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const std::uint32_t bits = quad.texels[i][channel];
    sum += quad.weights[i] * (encoding == Encoding::u32 ? std::int64_t{bits} : static_cast<std::int32_t>(bits));
  }
  return sum;
}

std::uint32_t rounded(std::int64_t sum) { return static_cast<std::uint32_t>((sum + whole / 2) >> 8); }

}  // namespace

void Blend::add(Encoding encoding, std::span<const Quad> quads, unsigned channel) {
  if (encoding != Encoding::f16 && encoding != Encoding::f32 && encoding != Encoding::srgb) {
    for (const Quad& quad : quads) sum_ += sum_of_integers(encoding, quad, channel);
    return;
  }
  std::array<Sum, 2> sums;
  for (std::size_t i = 0; i < quads.size(); ++i) {
    sums[i] = encoding == Encoding::srgb ? sum_of_srgb(quads[i], channel) : sum_of_floats(encoding, quads[i], channel);
  }
  const int common = std::max({exponent_, sums[0].exponent, sums[1].exponent}) | 3;
  const auto aligned = [&](std::int64_t value, int exponent) { return value >> std::min(common - exponent, 63); };
  sum_ = aligned(sum_, exponent_);
  for (const Sum& sum : sums) sum_ += aligned(sum.value * 8, sum.exponent);
  exponent_ = common;
}

Blend::Sum Blend::sum_of_floats(Encoding encoding, const Quad& quad, unsigned channel) {
  const FloatFormat format = float_format(encoding);
  std::array<float, 4> values{};
  int largest = format.least_exponent;
  for (unsigned i = 0; i < 4; ++i) {
    if (!quad.is_used[i]) continue;
    const std::uint32_t bits = decode(encoding, quad.texels[i][channel]);
    const auto exponent = static_cast<int>(bits >> 23 & 0xff);
    is_negative_zero_ &= bits >= sign_bit && exponent == 0;
    if (exponent == 0xff) not_finite_ += std::bit_cast<float>(bits);
    if (exponent == 0xff || exponent == 0 || quad.weights[i] == 0) continue;
    values[i] = std::bit_cast<float>(bits);
    largest = std::max(largest, exponent);
  }
  const double per_unit = power_of_two(bias - largest + format.fraction_bits + guard_bits);
  std::int64_t sum = 0;
  for (unsigned i = 0; i < 4; ++i) sum += quad.weights[i] * static_cast<std::int64_t>(values[i] * per_unit);
  return {sum, largest};
}

Blend::Sum Blend::sum_of_srgb(const Quad& quad, unsigned channel) {
  std::uint32_t largest = 0;
  for (unsigned i = 0; i < 4; ++i) largest = std::max(largest, quad.weights[i] != 0 ? quad.texels[i][channel] : 0);
  const int shift = srgb_shift(largest);
  std::int64_t sum = 0;
  for (unsigned i = 0; i < 4; ++i)
    sum += std::int64_t{quad.weights[i]} * (srgb_intensity(quad.texels[i][channel]) >> shift);
  return {sum, shift + 2};
}

std::uint32_t Blend::result(Encoding encoding) const {
  switch (encoding) {
    case Encoding::u32:
    case Encoding::s32: return static_cast<std::uint32_t>(sum_ >> 8);
    case Encoding::unorm8: return decode(Encoding::unorm16, rounded(sum_ * 257));
    case Encoding::short_integer:
    case Encoding::unorm16:
    case Encoding::snorm16: return decode(encoding, rounded(sum_));
    // Nearly a multiplication by 32767 / (127 * 256).
    case Encoding::snorm8:
      return decode(Encoding::snorm16, static_cast<std::uint32_t>(sum_ + (((sum_ >> 4) + (sum_ >> 12) + 4) >> 3)));
    default: return float_result(encoding);
  }
}

/// Ties go away from zero. An sRGB sum is rounded like an f16 one.
std::uint32_t Blend::float_result(Encoding encoding) const {
  if (std::isnan(not_finite_)) return decode(encoding, encoding == Encoding::f32 ? 0x7fff'ffff : 0x7fff);
  if (not_finite_ != 0) return std::bit_cast<std::uint32_t>(not_finite_);
  const FloatFormat format = float_format(encoding);
  const bool is_srgb = encoding == Encoding::srgb;
  const int unit = exponent_ - (is_srgb ? srgb_bias : bias + format.fraction_bits + accumulator_bits);
  const auto magnitude = static_cast<std::uint64_t>(std::abs(sum_));
  const int excess = static_cast<int>(std::bit_width(magnitude)) - 1 - format.fraction_bits;
  const int subnormal = encoding == Encoding::f16 ? format.least_exponent - bias - format.fraction_bits - unit : 0;
  const int dropped = std::max({excess, subnormal, 0});
  const std::uint64_t kept = (magnitude + (std::uint64_t{1} << dropped >> 1)) >> dropped;
  const double value = static_cast<double>(kept) * power_of_two(unit + dropped);
  const bool is_negative = sum_ < 0 || (is_negative_zero_ && !is_srgb);
  return (is_negative ? sign_bit : 0) | std::bit_cast<std::uint32_t>(static_cast<float>(value < 0x1p-126 ? 0 : value));
}

}  // namespace warpemu::isa::texture
