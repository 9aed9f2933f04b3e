// Random instructions out of the instruction table, fenced in so that PTX defines their results.
#pragma once

#include <string>
#include <string_view>

#include "runtime/diff/fuzz/dice.hpp"

namespace warpemu::diff {

/// Some lines that end in writing `result`. A device may lack them, and a rule of the table may forbid them.
struct Computation {
  std::string text;
  std::string result;
  unsigned bits = 0;
};

/// One whose lanes keep to themselves.
[[nodiscard]] Computation random_arithmetic(Dice& dice);
/// One among the lanes of `members`, which is -1 or a register.
[[nodiscard]] Computation random_exchange(Dice& dice, std::string_view members);

}  // namespace warpemu::diff
