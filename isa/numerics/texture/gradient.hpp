// From gradients to a level of detail.
#pragma once

#include <array>
#include <cstdint>

namespace warpemu::isa::texture {

using Point = std::array<float, 3>;
/// In texels. The unit has floating point with ten significant bits for this, which doubles hold exactly.
using Gradient = std::array<double, 3>;

/// Scales a change of normalised coordinates by the size of an image.
[[nodiscard]] Gradient in_texels(const Point& change, const std::array<std::uint32_t, 3>& size);

/// The sum of two components of gradients.
[[nodiscard]] double add_components(double a, double b);

/// In 256ths of a level: the logarithm of the longest among the gradients, and their sum and difference times 11/16.
[[nodiscard]] std::int32_t level_of_gradients(const Gradient& dx, const Gradient& dy, bool with_diagonals = true);

}  // namespace warpemu::isa::texture
