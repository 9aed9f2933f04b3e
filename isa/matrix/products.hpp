// The matrix instructions that work on registers alone.
#pragma once

#include "isa/module.hpp"
#include "isa/numerics/tensor_core.hpp"

namespace warpemu::isa::matrix {

/// The types and the summation of an `mma`, `wmma.mma` or `wgmma.mma_async`. Not for f64.
[[nodiscard]] numerics::Product product_of(const Instruction& instruction);

/// Selects for `mma`, `mma.sp` and `wmma.mma`.
[[nodiscard]] Computation multiply(const Instruction& instruction);

/// Selects for `mma.m8n8k4` on f16.
[[nodiscard]] Computation multiply_in_quad_pairs(const Instruction& instruction);

/// Selects for `movmatrix`.
[[nodiscard]] Computation transpose(const Instruction& instruction);

/// Transposes an 8 × 8 matrix of 16-bit elements.
[[nodiscard]] Row transposed(const Row& block);

}  // namespace warpemu::isa::matrix
