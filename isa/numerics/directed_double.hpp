// f64 arithmetic in any rounding direction, done in integers. NaNs come out as in `lane::fadd` and its kin.
#pragma once

#include <cstdint>

#include "isa/modifiers.hpp"

namespace warpemu::isa::numerics {

[[nodiscard]] double add(double a, double b, Rounding rounding);
[[nodiscard]] double multiply(double a, double b, Rounding rounding);
[[nodiscard]] double fused_multiply_add(double a, double b, double c, Rounding rounding);
[[nodiscard]] double divide(double a, double b, Rounding rounding);
[[nodiscard]] double square_root(double a, Rounding rounding);
[[nodiscard]] double integer_to_double(bool negative, std::uint64_t magnitude, Rounding rounding);

}  // namespace warpemu::isa::numerics
