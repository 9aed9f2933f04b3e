#include "isa/numerics/texture/gradient.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "isa/numerics/texture/filter.hpp"

namespace warpemu::isa::texture {
namespace {

/// The value of the last of ten significant bits.
double last_place(double value) { return value == 0 ? 1 : std::ldexp(1.0, std::ilogb(value) - 9); }
double truncated(double value, double unit) { return std::trunc(value / unit) * unit; }
double truncated(double value) { return truncated(value, last_place(value)); }

/// Rounded to `extra_bits` below the last place of `value`, and then truncated.
double times(double value, double factor, int extra_bits) {
  const double unit = std::ldexp(last_place(value), -extra_bits);
  return truncated(std::round(value * factor / unit) * unit);
}

/// The multiplier keeps three extra bits of each partial product, and rounds their sum up.
double scaled(float gradient, std::uint32_t size) {
  if (std::isnan(gradient) || std::abs(gradient) < 0x1p-126F) return 0;
  const double magnitude = std::min(std::abs(gradient), 0x1p127F);
  const auto significand = static_cast<std::uint32_t>(magnitude / last_place(magnitude));
  const int top = static_cast<int>(std::bit_width(size)) - 1;
  std::uint32_t sum = 0;
  for (int bit = std::max(top - 9, 0); bit <= top; ++bit) sum += (size >> bit & 1) * (significand << 3 >> (top - bit));
  return std::copysign(truncated(std::ldexp((sum + 7) >> 3, top) * last_place(magnitude)), gradient);
}

Gradient sorted_magnitudes(Gradient vector) {
  for (double& component : vector) component = std::abs(component);
  std::ranges::sort(vector);
  return vector;
}

double length(const Gradient& vector) {
  const auto [least, middle, most] = sorted_magnitudes(vector);
  return most + times(middle, 11.0 / 32, 2) + least / 4;
}

double diagonal_length(const Gradient& a, const Gradient& b, double sign) {
  const auto sum = [&](unsigned axis) { return add_components(a[axis], sign * b[axis]); };
  const auto [least, middle, most] = sorted_magnitudes({sum(0), sum(1), sum(2)});
  return times(most, 11.0 / 16, 1) + times(middle, 121.0 / 512, 3) + times(least, 11.0 / 64, 3);
}

/// A table on the first eight bits of the fraction, which this formula reproduces.
std::int32_t logarithm(double value) {
  const int exponent = std::ilogb(value);
  const double row = std::floor(std::ldexp(value, 8 - exponent));
  const auto fraction = static_cast<std::int32_t>(whole * std::log2((row + 0.5) / whole) + 15.0 / 32);
  return exponent * whole + (row == whole ? 0 : std::min(fraction, whole - 1));
}

}  // namespace

Gradient in_texels(const Point& change, const std::array<std::uint32_t, 3>& size) {
  return {scaled(change[0], size[0]), scaled(change[1], size[1]), scaled(change[2], size[2])};
}

double add_components(double a, double b) {
  const double unit = last_place(std::max(std::abs(a), std::abs(b))) / 2;
  return truncated(truncated(a, unit) + truncated(b, unit));
}

std::int32_t level_of_gradients(const Gradient& dx, const Gradient& dy, bool with_diagonals) {
  const double diagonal = with_diagonals ? std::max(diagonal_length(dx, dy, 1), diagonal_length(dx, dy, -1)) : 0;
  return logarithm(std::max({length(dx), length(dy), diagonal, 0x1p-126}));
}

}  // namespace warpemu::isa::texture
