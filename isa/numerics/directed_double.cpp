// Zeros, infinities and NaNs give exact results, which are left to the host. The rest is computed and rounded here.
#include "isa/numerics/directed_double.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "isa/lane/floating.hpp"
#include "isa/numerics/rounding.hpp"

namespace warpemu::isa::numerics {
namespace {

using Wide = __uint128_t;

constexpr int precision = 53;
constexpr int least_exponent = -1074;
constexpr std::uint64_t infinity_bits = 0x7ff0000000000000;

/// `significand * 2^exponent`, exact or rounded to odd.
struct Number {
  bool negative;
  int exponent;
  Wide significand;
};

int width_of(Wide a) {
  const auto high = static_cast<std::uint64_t>(a >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(a));
}

/// The same number, rounded to odd where the new exponent leaves bits out.
Number with_exponent(Number a, int exponent) {
  if (exponent <= a.exponent) return {a.negative, exponent, a.significand << (a.exponent - exponent)};
  const int count = std::min(exponent - a.exponent, 127);
  const Wide kept = a.significand >> count;
  return {a.negative, exponent, kept | Wide{kept << count != a.significand}};
}

/// The exponent that gives the significand `width` bits.
int exponent_for(Number a, int width) { return a.exponent + width_of(a.significand) - width; }

bool is_ordinary(double a) { return std::isfinite(a) && a != 0; }

/// The significand has 53 bits, also for a subnormal.
Number unpack(double a) {
  const std::uint64_t bits = lane::to_bits(std::fabs(a));
  const std::uint64_t above_least = std::max<std::uint64_t>(bits >> (precision - 1), 1) - 1;
  const Number number{std::signbit(a), least_exponent + static_cast<int>(above_least),
                      bits - (above_least << (precision - 1))};
  return with_exponent(number, exponent_for(number, precision));
}

/// For a number that is not zero.
double pack(Number a, Rounding rounding) {
  constexpr int guard_bits = 2;
  const double sign = a.negative ? -1 : 1;
  const Direction direction = direction_of(rounding, sign);
  const int exponent = std::max(exponent_for(a, precision), least_exponent);
  const auto guarded = static_cast<std::uint64_t>(with_exponent(a, exponent - guard_bits).significand);
  const auto above_least = static_cast<std::uint64_t>(std::min(exponent - least_exponent, 2047));
  const std::uint64_t bits = (above_least << (precision - 1)) + round_off(guarded, guard_bits, direction);
  return lane::with_sign_of(sign, lane::from_bits<double>(std::min(bits, infinity_bits - (direction.down & 1))));
}

Number product(double a, double b) {
  const Number x = unpack(a);
  const Number y = unpack(b);
  return {x.negative != y.negative, x.exponent + y.exponent, x.significand * y.significand};
}

/// The smaller term loses bits only when it is far smaller, and then too little cancels for that to show.
double sum(Number a, Number b, Rounding rounding) {
  constexpr int width = 126;
  const int exponent = std::max(exponent_for(a, width), exponent_for(b, width));
  a = with_exponent(a, exponent);
  b = with_exponent(b, exponent);
  if (a.significand < b.significand) std::swap(a, b);
  a.significand = a.negative == b.negative ? a.significand + b.significand : a.significand - b.significand;
  if (a.significand == 0) return rounding == Rounding::rm ? -0.0 : 0.0;
  return pack(a, rounding);
}

}  // namespace

double add(double a, double b, Rounding rounding) { return fused_multiply_add(a, 1, b, rounding); }

double multiply(double a, double b, Rounding rounding) {
  return is_ordinary(a) && is_ordinary(b) ? pack(product(a, b), rounding) : lane::fmul(a, b);
}

double fused_multiply_add(double a, double b, double c, Rounding rounding) {
  if (is_ordinary(a) && is_ordinary(b) && std::isfinite(c)) {
    return c == 0 ? pack(product(a, b), rounding) : sum(product(a, b), unpack(c), rounding);
  }
  const double exact = lane::ffma(a, b, c);
  return exact == 0 ? odd_sum(a * b, c, rounding) : exact;
}

double divide(double a, double b, Rounding rounding) {
  if (!is_ordinary(a) || !is_ordinary(b)) return lane::fdiv(a, b);
  constexpr int extra_bits = 60;
  const Number x = unpack(a);
  const Number y = unpack(b);
  const Wide dividend = x.significand << extra_bits;
  const Wide quotient = dividend / y.significand;
  const Wide inexact = quotient * y.significand != dividend;
  return pack({x.negative != y.negative, x.exponent - y.exponent - extra_bits, quotient | inexact}, rounding);
}

double square_root(double a, Rounding rounding) {
  const double nearest = lane::fsqrt(a);
  if (!is_ordinary(nearest) || is_to_nearest(rounding)) return nearest;
  const Number square = product(nearest, nearest);
  const Wide wanted = with_exponent(unpack(a), square.exponent).significand;
  const std::uint64_t bits = lane::to_bits(nearest);
  return lane::from_bits<double>(rounding == Rounding::rp ? bits + (square.significand < wanted)
                                                          : bits - (square.significand > wanted));
}

double integer_to_double(bool negative, std::uint64_t magnitude, Rounding rounding) {
  return magnitude == 0 ? 0 : pack({negative, 0, magnitude}, rounding);
}

}  // namespace warpemu::isa::numerics
