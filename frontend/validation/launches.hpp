// The operands of a checked `launch`.
#pragma once

#include <cstddef>

namespace warpemu::frontend::launch_operand {

/// A list of one register, or an empty one. It is all that `launch.wait` has.
inline constexpr std::size_t status = 0;
inline constexpr std::size_t kernel = 1;
/// These two are vectors of three.
inline constexpr std::size_t grid = 2;
inline constexpr std::size_t block = 3;
/// These two are zero where they were left out.
inline constexpr std::size_t shared = 4;
inline constexpr std::size_t stream = 5;
/// A list, with a register, a special register, a constant or a variable for each of the kernel's parameters.
inline constexpr std::size_t arguments = 6;

}  // namespace warpemu::frontend::launch_operand
