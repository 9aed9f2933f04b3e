// Rounding in every direction, against the host's arithmetic in that rounding mode and against a search of each format.
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include "isa/numerics/formats.hpp"
#include "tests/isa/one_lane.hpp"

namespace warpemu::isa {
namespace {

using lane::from_bits, lane::to_bits;
using numerics::Format;

struct Mode {
  std::string word;
  Rounding rounding;
  int host;
};

const Mode modes[] = {{"rn", Rounding::rn, FE_TONEAREST},
                      {"rz", Rounding::rz, FE_TOWARDZERO},
                      {"rm", Rounding::rm, FE_DOWNWARD},
                      {"rp", Rounding::rp, FE_UPWARD}};

constexpr int trials = 3000;

/// The volatile values pin the arithmetic between the two changes of mode.
template <class Source, class Function>
auto on_host(const Mode& mode, Function function, Source a, Source b = 0, Source c = 0) {
  std::fesetround(mode.host);
  const volatile Source sources[] = {a, b, c};
  const volatile auto result = function(sources[0], sources[1], sources[2]);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// Favours what rounding gets wrong: long runs of equal bits, close exponents, and both ends of the range.
template <class F>
F awkward(std::mt19937_64& random) {
  constexpr int fraction_bits = std::numeric_limits<F>::digits - 1;
  constexpr std::uint64_t bias = std::numeric_limits<F>::max_exponent - 1;
  const std::uint64_t exponents[] = {0,
                                     random() % 4,
                                     bias / 2 + random() % 4,
                                     bias - random() % 3,
                                     bias + random() % 70,
                                     2 * bias + 1 - random() % 3,
                                     random() % (2 * bias)};
  const std::uint64_t fractions[] = {0, random(), random() << random() % 53, ~std::uint64_t{0} << random() % 53,
                                     random() % 4};
  const std::uint64_t bits =
      exponents[random() % 7] << fraction_bits | fractions[random() % 5] % (std::uint64_t{1} << fraction_bits);
  const F value = from_bits<F>(static_cast<lane::BitsOf<F>>(bits));
  return random() % 2 == 0 ? value : -value;
}

template <class F>
bool same(std::uint64_t bits, F expected) {
  return std::isnan(expected) ? std::isnan(from_bits<F>(bits)) : bits == to_bits(expected);
}

TEST_CASE_TEMPLATE("arithmetic rounds as the host does in that direction", F, float, double) {
  const struct {
    std::string mnemonic, operands;
    F (*host)(F, F, F);
  } operations[] = {
      {"add", "d, a, b", [](F a, F b, F) { return a + b; }},
      {"sub", "d, a, b", [](F a, F b, F) { return a - b; }},
      {"mul", "d, a, b", [](F a, F b, F) { return a * b; }},
      {"div", "d, a, b", [](F a, F b, F) { return a / b; }},
      {"fma", "d, a, b, c", [](F a, F b, F c) { return std::fma(a, b, c); }},
      {"rcp", "d, a", [](F a, F, F) { return 1 / a; }},
      {"sqrt", "d, a", [](F a, F, F) { return std::sqrt(a); }},
  };
  std::mt19937_64 random(1);
  for (const auto& [mnemonic, operands, host] : operations) {
    for (const Mode& mode : modes) {
      const std::string statement = mnemonic + "." + mode.word + (sizeof(F) == 4 ? ".f32 " : ".f64 ") + operands;
      const OneLane run(statement);
      for (int i = 0; i < trials; ++i) {
        const F a = awkward<F>(random);
        const F b = awkward<F>(random);
        const F c = i % 4 == 0 ? -(a * b) : awkward<F>(random);
        INFO(statement, ": ", to_bits(a), ", ", to_bits(b), ", ", to_bits(c));
        REQUIRE(same(run({to_bits(a), to_bits(b), to_bits(c)}), on_host(mode, host, a, b, c)));
      }
    }
  }
}

TEST_CASE("conversions round as the host does in that direction") {
  std::mt19937_64 random(2);
  for (const Mode& mode : modes) {
    const auto agrees = [&]<class To>(To, const std::string& types, auto source) {
      // A long double holds each source exactly. clang's direct code for a u64 would round 0 down to -0.
      const auto cast = [](auto a, auto, auto) {
        const volatile long double exact = a;
        return static_cast<To>(exact);
      };
      const OneLane run("cvt." + mode.word + types + " d, a");
      for (int i = 0; i < trials; ++i) {
        const auto a = source();
        INFO(mode.word, types, ": ", std::bit_cast<std::uint64_t>(a));
        REQUIRE(same(run({std::bit_cast<std::uint64_t>(a)}), on_host(mode, cast, a)));
      }
    };
    const auto integer = [&] { return (random() << random() % 64 >> random() % 64) + random() % 3 - 1; };
    agrees(float{}, ".f32.f64",
           [&] { return awkward<float>(random) * (1 + std::ldexp(random() % 5 - 2.0, -24 - random() % 30)); });
    agrees(float{}, ".f32.u64", integer);
    agrees(double{}, ".f64.u64", integer);
    agrees(float{}, ".f32.s64", [&] { return static_cast<std::int64_t>(integer()); });
    agrees(double{}, ".f64.s64", [&] { return static_cast<std::int64_t>(integer()); });
  }
}

TEST_CASE_TEMPLATE("rounding to a whole number agrees with the host", F, float, double) {
  std::mt19937_64 random(3);
  for (const Mode& mode : modes) {
    for (int i = 0; i < trials; ++i) {
      const F a = awkward<F>(random);
      const F whole = on_host(mode, [](F x, F, F) { return std::nearbyint(x); }, a);
      INFO(mode.word, ": ", to_bits(a));
      REQUIRE(same(to_bits(numerics::to_integral(a, mode.rounding)), whole));
    }
  }
}

/// From the definition of the format. The pattern after the largest counts as a number too.
double value_of(Format format, std::uint32_t bits) {
  const int exponent = static_cast<int>(bits >> format.fraction_bits);
  const std::uint32_t significand = bits % format.least_normal() + (exponent > 0 ? format.least_normal() : 0);
  return std::ldexp(significand, std::max(exponent, 1) - format.bias() - format.fraction_bits);
}

/// Whether the number `bits`, the tie above it and the tie's two neighbours each round to the proper side.
bool rounds_around(Format format, std::uint32_t bits) {
  using enum Rounding;
  const auto low = static_cast<float>(value_of(format, bits));
  const auto tie = static_cast<float>((value_of(format, bits) + value_of(format, bits + 1)) / 2);
  const auto gives = [&](float a, Rounding rounding, std::uint32_t expected) {
    const Rounding mirrored = rounding == rm ? rp : rounding == rp ? rm : rounding;
    return encode(format, a, rounding) == expected && encode(format, -a, mirrored) == (expected | format.sign());
  };
  const float below = from_bits<float>(to_bits(tie) - 1);
  const float above = from_bits<float>(to_bits(tie) + 1);
  return decode(format, bits) == low && decode(format, bits | format.sign()) == -low && gives(low, rp, bits) &&
         gives(below, rn, bits) && gives(tie, rn, bits + bits % 2) && gives(above, rn, bits + 1) &&
         gives(above, rz, bits) && gives(above, rm, bits) && gives(below, rp, bits + 1);
}

TEST_CASE("every number of every narrow format decodes, and is what its neighbourhood rounds to") {
  for (const Format format : {numerics::f16, numerics::bf16, numerics::tf32, numerics::e5m2, numerics::e4m3}) {
    std::uint32_t bits = 0;
    while (bits <= format.largest() && rounds_around(format, bits)) ++bits;
    CHECK(bits == format.largest() + 1);
    CHECK(std::isnan(decode(format, format.nan())));
    CHECK(encode(format, -std::nanf("")) == format.nan());
  }
  CHECK(decode(numerics::f16, numerics::f16.largest()) == 65504);
  CHECK(decode(numerics::e5m2, numerics::e5m2.largest()) == 57344);
  CHECK(decode(numerics::e4m3, numerics::e4m3.largest()) == 448);
}

}  // namespace
}  // namespace warpemu::isa
