// What becomes of each result of a function. A probe is a use too, and must not be one that changes the code around it.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/module.hpp"

namespace warpemu::diff {

struct Uses {
  struct Result {
    /// It reaches a side effect. To read a dead one would bring its sources to life, and one may be a product.
    bool is_live = false;
    /// It may be a product that a compiler fuses into a sum, which it does only if nothing else reads it.
    bool may_fuse = false;
  };

  /// By instruction, and then by its place in `values_of`. Sources have an entry too, which says nothing.
  std::vector<std::vector<Result>> results;
  /// The registers that some path reads before it writes them.
  std::vector<std::uint32_t> unset;
};

[[nodiscard]] Uses find_uses(const isa::Function& function);

/// A `mul` without a rounding modifier, or an approximate division, which ends in one.
[[nodiscard]] bool is_product(const isa::Instruction& instruction);
/// Whether it only hands on a register or its opposite, so that a product can fuse through it.
[[nodiscard]] bool is_relay(const isa::Instruction& instruction);

}  // namespace warpemu::diff
