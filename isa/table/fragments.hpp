// How much of a matrix each lane holds in `wmma`, `mma` and `wgmma`.
#pragma once

#include <string_view>

#include "isa/modifiers.hpp"

namespace warpemu::isa {

/// D and C are m × n, A is m × k and B is k × n.
struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

/// What a modifier such as `.m16n8k16` says. Sides that none gives are zero.
[[nodiscard]] MatrixShape shape_of(const Modifiers& modifiers);

/// Whether A is sparse, and so stored at half its size.
[[nodiscard]] inline bool is_sparse(const Modifiers& modifiers) {
  return modifiers.has("sp") || modifiers.has("sp::ordered_metadata");
}

/// `matrix` is `a`, `b`, `c` or `d`.
[[nodiscard]] Type element_type(const Modifiers& modifiers, char matrix);

struct Fragment {
  Type register_type = Type::none;
  unsigned registers = 0;
};

/// `matrix` is `a`, `b`, `c` or `d`. In `wmma.load` the modifiers name the matrix.
[[nodiscard]] Fragment fragment_of(std::string_view mnemonic, const Modifiers& modifiers, char matrix);

}  // namespace warpemu::isa
