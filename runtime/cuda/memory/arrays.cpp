#include "runtime/cuda/memory/arrays.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "runtime/cuda/memory/transfers.hpp"
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

using isa::Type;
using isa::texture::Geometry;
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
    refuse_loudly(Status::invalid_value, fmt::format("the array format {:#x} is unknown, or one of the compressed, "
                                                     "packed and video formats, which warpemu does not support",
                                                     static_cast<unsigned>(format)));
  }
  require(channels == 1U << index % 3);
  return {normalized_types.at(index / 3), channels, true};
}

Storage allocate_storage(const ArrayDescription& description, std::optional<unsigned> levels, Context& context) {
  constexpr unsigned known_flags = array_is_layered | array_allows_surfaces | array_is_cubemap | array_allows_gather;
  if ((description.flags & ~known_flags) != 0) {
    refuse_loudly(Status::not_supported, "warpemu has no sparse arrays, and none for graphics or video");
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
  refuse_if_unsafe_in_capture();
  storage.address =
      admit(back({.bytes = storage.image.bytes(), .device = context.device, .context = context.handle}, "array"))
          .address;
  return storage;
}

void release_storage(DeviceAddress address, Context& context) {
  const std::shared_ptr<Region> kept = withdraw(at(region_at(address)));
  context.wait(context_of(kept->context).busy.tickets());
}

Array level_of(const Storage& mipmap, unsigned number) {
  Array array{mipmap};
  array.is_level = true;
  const isa::texture::Level& level = array.image.levels[0] = mipmap.image.levels.at(number);
  array.image.level_count = 1;
  array.image.is_mipmapped = false;
  ArrayDescription& description = array.description;
  description.width = level.size[0];
  if (description.height != 0) description.height = level.size[1];
  if (description.depth != 0) description.depth = level.size[2];
  return array;
}

Layout layout_of(ArrayHandle array) {
  const auto& found = get<Array>(array);
  const isa::texture::Level& level = found.image.levels[0];
  return {found.address + level.offset, std::size_t{level.size[0]} * found.image.format.bytes(), level.pitch,
          level.size[1], level.size[2]};
}

}  // namespace warpemu::cuda
