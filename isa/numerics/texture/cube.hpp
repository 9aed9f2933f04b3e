// The faces of a cube map, in the order +x, -x, +y, -y, +z, -z.
#pragma once

#include <array>
#include <cstdint>

#include "isa/numerics/texture/gradient.hpp"

namespace warpemu::isa::texture {

struct FacePoint {
  std::uint32_t face;
  /// From -1 to 1.
  float s;
  float t;
};

[[nodiscard]] FacePoint project(const Point& direction);

/// The level of detail, from where `direction + dx` and `direction + dy` meet a cube of `size` texels.
[[nodiscard]] std::int32_t level_on_cube(const Point& direction, const Point& dx, const Point& dy, std::uint32_t size);

struct FaceTexel {
  std::uint32_t face;
  std::int32_t x;
  std::int32_t y;
};

/// The texel of the next face that stands for one just beyond an edge, but not beyond two.
[[nodiscard]] FaceTexel across_edge(FaceTexel texel, std::int32_t size);

}  // namespace warpemu::isa::texture
