#include "runtime/cli/recordings/extracted_image.hpp"

#include <bit>
#include <string_view>

#include "runtime/cli/error.hpp"
#include "runtime/cli/job/images.hpp"

namespace warpemu::cli {
namespace {

using isa::texture::Image;
using isa::texture::Sampler;

std::string size_of(const Image& image) {
  const auto [width, height, depth] = image.levels[0].size;
  if (image.geometry == isa::texture::Geometry::d3) return fmt::format("[{}, {}, {}]", width, height, depth);
  return coordinates_of(image.geometry) == 1 ? fmt::format("{}", width) : fmt::format("[{}, {}]", width, height);
}

void check_sampler(const Image& image, const Sampler& sampler) {
  const auto last_level = static_cast<float>(image.level_count - 1);
  const bool limits_levels = sampler.level_bias != 0 || sampler.least_level > 0 || sampler.most_level < last_level;
  const char* const lack = sampler.is_srgb                                  ? "sRGB"
                           : sampler.is_seamless && is_cube(image.geometry) ? "seamless cubes"
                           : image.level_count > 1 && limits_levels         ? "a bias or limits for levels"
                                                                            : nullptr;
  if (lack != nullptr) refuse("one of its textures needs {}, which a launch file cannot ask for", lack);
}

std::string sampler_keys(const Image& image, const Sampler& sampler) {
  const auto mode = [&](std::size_t axis) {
    return address_names.at(static_cast<std::size_t>(sampler.address_modes.at(axis)));
  };
  const auto border = [&](std::size_t channel) {
    return fmt::format("\"0f{:08x}\"", std::bit_cast<std::uint32_t>(sampler.border.at(channel)));
  };
  const isa::Type type = image.format.type;
  const bool has_fractions =
      !isa::is_float(type) && isa::bits_of(type) < 32 && (image.format.is_normalized || !sampler.reads_integers);
  const auto filter = [&](bool is_linear) {
    return is_linear && (isa::is_float(type) || has_fractions) ? "linear" : "point";
  };
  return fmt::format(R"(filter = "{}"
address = ["{}", "{}", "{}"]
border = [{}, {}, {}, {}]
normalized-coordinates = {}
normalized-values = {}
levels = {}
level-filter = "{}"
)",
                     filter(sampler.is_linear), mode(0), mode(1), mode(2), border(0), border(1), border(2), border(3),
                     sampler.normalized_coordinates, has_fractions, image.level_count, filter(sampler.blends_levels));
}

}  // namespace

std::string image_keys(const emulator::TextureObject& object) {
  const Image& image = object.texture.image();
  const std::string_view geometry =
      image.is_linear_memory ? "linear" : isa::texture::geometry_names.at(static_cast<std::size_t>(image.geometry));
  std::string keys =
      fmt::format("channels = {}\ngeometry = \"{}\"\nsize = {}\n", image.format.channels, geometry, size_of(image));
  if (object.is_surface) return keys;
  check_sampler(image, object.texture.sampler());
  return keys + sampler_keys(image, object.texture.sampler());
}

diff::Bytes packed_texels(const Image& image, std::span<const std::byte> memory) {
  if (image.bytes() > memory.size()) refuse("one of its textures is larger than its memory");
  diff::Bytes texels;
  for (const isa::texture::Level& level : std::span(image.levels).first(image.level_count)) {
    for (std::uint64_t row = 0; row < std::uint64_t{level.size[1]} * level.size[2]; ++row) {
      const auto bytes = memory.subspan(level.row(row, 0), std::size_t{level.size[0]} * image.format.bytes());
      texels.insert(texels.end(), bytes.begin(), bytes.end());
    }
  }
  return texels;
}

}  // namespace warpemu::cli
