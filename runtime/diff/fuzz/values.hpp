// Operands that bring out mistakes: edges, small numbers and floats of similar size, besides random bits.
#pragma once

#include <cstdint>

#include "runtime/diff/fuzz/dice.hpp"

namespace warpemu::diff {

/// Each is of 16, 32 or 64 bits.
[[nodiscard]] std::uint64_t random_integer(Dice& dice, unsigned bits);
[[nodiscard]] std::uint64_t random_float(Dice& dice, unsigned bits);

/// Eight bytes of values of that width, or of halves of it.
[[nodiscard]] std::uint64_t random_word(Dice& dice, unsigned bits);

}  // namespace warpemu::diff
