// The GPU's compiler turns an approximate f32 division into a product, which it then treats like any other.
#pragma once

#include "isa/module.hpp"

namespace warpemu::isa {

/// `div.approx`, `div.full`, and `rcp.approx` without `.ftz`. The functions below are for these alone.
[[nodiscard]] bool ends_in_product(const Instruction& instruction);

/// Has the instruction's sources, and the product's two factors as its results.
[[nodiscard]] WarpFunction quotient_factors(const Instruction& instruction, bool by_constant);

[[nodiscard]] bool keeps_subnormals(const Instruction& instruction);

/// What a `div` computes when the compiler knows its divisor.
[[nodiscard]] WarpFunction division_by_constant(const Instruction& instruction);

}  // namespace warpemu::isa
