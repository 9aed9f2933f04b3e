// The shape of an image, and where its texels lie.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "isa/numerics/texture/texel.hpp"

namespace warpemu::isa::texture {

/// Of an image, or as an instruction expects it.
enum class Geometry : std::uint8_t { d1, d2, d3, layered_d1, layered_d2, cube, layered_cube };

/// As PTX has them, in the order of `Geometry`.
inline constexpr std::array<std::string_view, 7> geometry_names = {"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};

[[nodiscard]] constexpr bool is_cube(Geometry geometry) { return geometry >= Geometry::cube; }
[[nodiscard]] constexpr bool is_layered(Geometry geometry) {
  return geometry > Geometry::d3 && geometry != Geometry::cube;
}
/// The coordinates that an instruction gives, besides the layer.
[[nodiscard]] constexpr unsigned coordinates_of(Geometry geometry) {
  if (geometry == Geometry::d1 || geometry == Geometry::layered_d1) return 1;
  return geometry == Geometry::d3 || is_cube(geometry) ? 3 : 2;
}

/// Rows of texels, which make up slices: the planes of a volume, layers, or faces.
struct Level {
  /// Width, height and slices, each at least 1.
  std::array<std::uint32_t, 3> size{1, 1, 1};
  std::uint64_t pitch = 0;
  /// From the start of the image's memory.
  std::uint64_t offset = 0;

  [[nodiscard]] std::uint64_t row(std::uint64_t y, std::uint64_t slice) const {
    return offset + (slice * size[1] + y) * pitch;
  }
};

struct Image {
  static constexpr unsigned most_levels = 18;

  TexelFormat format;
  Geometry geometry = Geometry::d2;
  /// Linear memory can only be fetched from by index.
  bool is_linear_memory = false;
  /// Even with one level.
  bool is_mipmapped = false;
  unsigned level_count = 1;
  std::array<Level, most_levels> levels{};

  [[nodiscard]] std::uint32_t layers() const {
    return geometry == Geometry::d3 ? 1 : levels[0].size[2] / (is_cube(geometry) ? 6 : 1);
  }
  /// Up to the end of the last texel.
  [[nodiscard]] std::uint64_t bytes() const {
    const Level& last = levels[level_count - 1];
    return last.row(last.size[1] - 1, last.size[2] - 1) + std::uint64_t{last.size[0]} * format.bytes();
  }
};

/// Puts each level after the one before, with half its size. Rows start at multiples of `alignment`.
[[nodiscard]] inline Image lay_out(TexelFormat format, Geometry geometry, std::array<std::uint32_t, 3> size,
                                   unsigned level_count, std::uint64_t alignment) {
  Image image{.format = format, .geometry = geometry, .level_count = level_count};
  std::uint64_t offset = 0;
  for (unsigned number = 0; number < level_count; ++number) {
    const std::uint64_t pitch = (std::uint64_t{size[0]} * format.bytes() + alignment - 1) / alignment * alignment;
    image.levels[number] = {size, pitch, offset};
    offset = image.levels[number].row(0, size[2]);
    for (unsigned axis = 0; axis < (geometry == Geometry::d3 ? 3U : 2U); ++axis)
      size[axis] = std::max(size[axis] / 2, 1U);
  }
  return image;
}

}  // namespace warpemu::isa::texture
