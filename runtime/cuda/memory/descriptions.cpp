#include "runtime/cuda/memory/descriptions.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {
namespace {

using isa::Type;
using isa::texture::Geometry;
using isa::texture::Image;
using Size = std::array<std::size_t, 3>;

/// That of the widest access to a surface.
constexpr std::size_t row_alignment = 16;

Geometry geometry_of(const ArrayDescription& array) {
  const bool is_layered = (array.flags & array_is_layered) != 0;
  if ((array.flags & array_is_cubemap) != 0) {
    require(array.width == array.height && array.depth != 0 && (is_layered ? array.depth % 6 == 0 : array.depth == 6));
    return is_layered ? Geometry::layered_cube : Geometry::cube;
  }
  require(is_layered ? array.depth != 0 : array.height != 0 || array.depth == 0);
  if (is_layered) return array.height != 0 ? Geometry::layered_d2 : Geometry::layered_d1;
  return array.depth != 0 ? Geometry::d3 : array.height != 0 ? Geometry::d2 : Geometry::d1;
}

/// An H100's limits.
bool fits(const ArrayDescription& array, Geometry geometry, bool is_mipmapped) {
  const auto within = [&](Size most) {
    return array.width <= most[0] && array.height <= most[1] && array.depth <= most[2];
  };
  const bool is_surface = (array.flags & array_allows_surfaces) != 0;
  const bool gathers = (array.flags & array_allows_gather) != 0;
  if (gathers && geometry != Geometry::d2) return false;
  switch (geometry) {
    case Geometry::d1: return within({is_mipmapped || is_surface ? 32768U : 131072U, 0, 0});
    case Geometry::d2: return within(is_mipmapped || gathers ? Size{32768, 32768, 0} : Size{131072, 65536, 0});
    case Geometry::d3: return within({16384, 16384, 16384}) || (!is_surface && within({8192, 8192, 32768}));
    default: return within({32768, 32768, is_cube(geometry) ? 6U * 2046 : 2048});
  }
}

}  // namespace

isa::texture::TexelFormat texel_format(ArrayFormat format, unsigned channels) {
  require(channels == 1 || channels == 2 || channels == 4);
  switch (format) {
    case ArrayFormat::u8: return {Type::u8, channels};
    case ArrayFormat::u16: return {Type::u16, channels};
    case ArrayFormat::u32: return {Type::u32, channels};
    case ArrayFormat::s8: return {Type::s8, channels};
    case ArrayFormat::s16: return {Type::s16, channels};
    case ArrayFormat::s32: return {Type::s32, channels};
    case ArrayFormat::f16: return {Type::f16, channels};
    case ArrayFormat::f32: return {Type::f32, channels};
    default: break;
  }
  constexpr std::array normalized_types = {Type::u8, Type::u16, Type::s8, Type::s16};
  const unsigned index = static_cast<unsigned>(format) - static_cast<unsigned>(ArrayFormat::first_normalized);
  if (index / 3 >= normalized_types.size()) {
    throw Refusal(Status::invalid_value, fmt::format("the array format {:#x} is unknown, or one of the compressed, "
                                                     "packed and video formats, which warpemu does not support",
                                                     static_cast<unsigned>(format)));
  }
  require(channels == 1U << index % 3);
  return {normalized_types.at(index / 3), channels, true};
}

Storage lay_out_array(const ArrayDescription& description, std::optional<unsigned> levels) {
  constexpr unsigned known_flags = array_is_layered | array_allows_surfaces | array_is_cubemap | array_allows_gather;
  if ((description.flags & ~known_flags) != 0) {
    throw Refusal(Status::not_supported, "warpemu has no sparse arrays, and none for graphics or video");
  }
  const Geometry geometry = geometry_of(description);
  require(description.width != 0 && fits(description, geometry, levels.has_value()));
  const auto extent = [](std::size_t given) { return static_cast<std::uint32_t>(std::max<std::size_t>(given, 1)); };
  const std::array size = {extent(description.width), extent(description.height), extent(description.depth)};
  const std::uint32_t longest = std::max({size[0], size[1], geometry == Geometry::d3 ? size[2] : 1});
  const unsigned level_count = std::clamp<unsigned>(levels.value_or(1), 1, std::bit_width(longest));

  Storage storage{description, lay_out(texel_format(description.format, description.channels), geometry, size,
                                       level_count, row_alignment)};
  storage.image.is_mipmapped = levels.has_value();
  return storage;
}

Storage one_level(const Storage& mipmap, unsigned number) {
  Storage array = mipmap;
  const isa::texture::Level& level = array.image.levels[0] = mipmap.image.levels.at(number);
  array.image.level_count = 1;
  array.image.is_mipmapped = false;
  ArrayDescription& description = array.description;
  description.width = level.size[0];
  if (description.height != 0) description.height = level.size[1];
  if (description.depth != 0) description.depth = level.size[2];
  return array;
}

Storage plain_memory(const LinearResource& memory, bool is_pitched) {
  Image image{.format = texel_format(memory.format, memory.channels),
              .geometry = is_pitched ? Geometry::d2 : Geometry::d1,
              .is_linear_memory = !is_pitched};
  const std::size_t width = is_pitched ? memory.width : memory.width / image.format.bytes();
  const std::size_t height = is_pitched ? memory.height : 1;
  require(memory.address != 0 && memory.address % texture_alignment == 0 && width != 0 && height != 0);
  require(is_pitched ? width <= 131072 && height <= 65000 && memory.pitch <= 2097120 && memory.pitch % 32 == 0
                     : width <= most_linear_texels);
  image.levels[0] = {{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height), 1},
                     is_pitched ? memory.pitch : 0};
  return {.image = image, .address = memory.address};
}

Image seen_through(const ViewExtent& view, const Storage& storage) {
  using enum isa::Type;
  constexpr std::array types = {u8, s8, u16, s16, u32, s32, f16, f32};
  const unsigned index = static_cast<unsigned>(view.format) - 1;
  require(view.format > 0);
  if (index / 3 >= types.size()) throw Refusal(Status::not_supported, "warpemu does not support compressed textures");
  const ArrayDescription& array = storage.description;
  Image image = storage.image;
  image.format = {types.at(index / 3), 1U << index % 3};
  require(view.width == array.width && view.height == array.height && view.depth == array.depth &&
          image.format.bytes() == storage.image.format.bytes());

  const unsigned last_level = std::min(view.last_level, image.level_count - 1);
  const unsigned faces = is_cube(image.geometry) ? 6 : 1;
  const unsigned slices = is_layered(image.geometry) ? image.layers() * faces : 1;
  const unsigned last_layer = std::min(view.last_layer, slices - 1);
  require(view.first_level <= last_level && view.first_layer <= last_layer);
  image.level_count = last_level - view.first_level + 1;
  // To the driver, the first layer counts faces but the number of layers counts cubes. We stop at the array's end.
  const unsigned layers = std::min(last_layer - view.first_layer + 1, (slices - view.first_layer) / faces);
  require(layers > 0 || !is_layered(image.geometry));
  for (unsigned number = 0; number < image.level_count; ++number) {
    isa::texture::Level& level = image.levels.at(number) = storage.image.levels.at(view.first_level + number);
    if (!is_layered(image.geometry)) continue;
    level.offset = level.row(0, view.first_layer);
    level.size[2] = layers * faces;
  }
  return image;
}

isa::texture::Sampler sampler_of(const TextureDescription& description) {
  const auto is_linear = [](FilterMode filter) {
    require(filter == FilterMode::point || filter == FilterMode::linear);
    return filter == FilterMode::linear;
  };
  const auto mode = [&](std::size_t axis) {
    const AddressMode given = description.address_modes.at(axis);
    require(given >= AddressMode::wrap && given <= AddressMode::border);
    return static_cast<isa::texture::AddressMode>(given);
  };
  const auto has = [&](unsigned flag) { return (description.flags & flag) != 0; };
  return {.address_modes = {mode(0), mode(1), mode(2)},
          .normalized_coordinates = has(texture_has_normalized_coordinates),
          .is_linear = is_linear(description.filter),
          .reads_integers = has(texture_reads_integers),
          .is_srgb = has(texture_is_srgb),
          .is_seamless = has(texture_is_seamless),
          .blends_levels = is_linear(description.levels.filter),
          .is_anisotropic = description.levels.max_anisotropy > 1,
          .level_bias = description.levels.bias,
          .least_level = description.levels.least,
          .most_level = description.levels.most,
          .border = description.border};
}

}  // namespace warpemu::cuda
