#include "runtime/diff/fuzz/values.hpp"

namespace warpemu::diff {
namespace {

std::uint64_t ones(unsigned bits) { return bits == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1; }

}  // namespace

std::uint64_t random_integer(Dice& dice, unsigned bits) {
  const std::uint64_t power = std::uint64_t{1} << dice.below(bits);
  const std::uint64_t near = std::uint64_t{dice.below(3)} - 1;
  const std::uint64_t small = dice.below(40);
  const std::uint64_t any = dice.bits();
  const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
  return dice.one_of({near, small, -small, power + near, sign + near, any & (power - 1), any, any}) & ones(bits);
}

std::uint64_t random_float(Dice& dice, unsigned bits) {
  const unsigned exponent_bits = bits == 64 ? 11 : bits == 32 || dice.one_in(2) ? 8 : 5;
  const unsigned fraction_bits = bits - 1 - exponent_bits;
  const std::uint64_t infinite = ones(exponent_bits);
  const std::uint64_t bias = infinite / 2;
  const std::uint64_t moderate = bias - 4 + dice.below(12);
  const std::uint64_t exponent =
      dice.one_in(4) ? dice.one_of<std::uint64_t>({0, 0, 1, bias, infinite - 1, infinite}) : moderate;
  // A short fraction makes exact results and ties.
  const std::uint64_t any = dice.bits();
  const std::uint64_t short_one = any << dice.below(fraction_bits);
  const auto fraction = dice.one_of<std::uint64_t>({0, ones(fraction_bits), short_one, short_one, any, any});
  return (std::uint64_t{dice.below(2)} << (bits - 1)) | (exponent << fraction_bits) | (fraction & ones(fraction_bits));
}

std::uint64_t random_word(Dice& dice, unsigned bits) {
  if (bits > 16 && dice.one_in(5)) bits /= 2;
  std::uint64_t word = 0;
  for (unsigned at = 0; at < 64; at += bits) {
    word |= (dice.one_in(2) ? random_integer(dice, bits) : random_float(dice, bits)) << at;
  }
  return word;
}

}  // namespace warpemu::diff
