// How a 32-bit index becomes operands, and results a digest. The recorder on the GPU and the test share it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpemu::conformance {

/// Spreads every bit over the whole word, one to one.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 32)) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9;
  return x ^ (x >> 32);
}

/// The operand bits that the index does not give: a dividend, or an f64's low word. One in four has an empty fraction,
/// so that zeros, infinities and powers of two occur.
constexpr std::uint32_t filler(std::uint32_t index) {
  const std::uint64_t bits = scramble(~std::uint64_t{index});
  return static_cast<std::uint32_t>(bits >> 62 == 0 ? bits & 0xff800000 : bits);
}

/// The index is the high word. Under an empty fraction the low word is empty too, for the sake of zeros and infinities.
constexpr std::uint64_t f64_operand(std::uint32_t index) {
  return std::uint64_t{index} << 32 | ((index & 0xfffff) == 0 ? 0 : filler(index));
}

/// A digest is the wrapping sum of these, so results can be taken in any order.
constexpr std::uint64_t digest_term(std::uint32_t index, std::uint64_t result) {
  return scramble(scramble(index) + result);
}

/// The indices `first`, `first + stride` and so on, wrapping.
struct Sweep {
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t stride;
};

/// The sweeps that have a digest. The first crosses every exponent and sign, and takes each value of the low 16 bits
/// once. The second holds zeros, infinities and other numbers with a short fraction. The 64 blocks that may follow hold
/// every index once: in f32 terms, each is eight exponents of one sign.
inline std::vector<Sweep> sweeps(bool with_blocks) {
  std::vector<Sweep> all = {{0, 1U << 16, 0x9e3779b1}, {0, 1U << 12, 1U << 20}};
  for (std::uint32_t block = 0; with_blocks && block < 64; ++block) all.push_back({block << 26, 1U << 26, 1});
  return all;
}

/// For a 16-bit form the first sweep is already exhaustive.
constexpr bool has_blocks(std::string_view form) { return !form.ends_with("16"); }

}  // namespace warpemu::conformance
