// One thread's fetch from a texture, with the bits of Hopper's texture unit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "isa/numerics/texture/gradient.hpp"
#include "isa/numerics/texture/image.hpp"

namespace warpemu::isa::texture {

enum class AddressMode : std::uint8_t { wrap, clamp, mirror, border };

struct Sampler {
  /// Without normalised coordinates, `wrap` and `mirror` clamp.
  std::array<AddressMode, 3> address_modes{AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
  /// Cubes and mipmaps always have them.
  bool normalized_coordinates = false;
  bool is_linear = false;
  /// Otherwise integers of 8 and 16 bits read as fractions of their largest value.
  bool reads_integers = false;
  bool is_srgb = false;
  bool is_seamless = false;
  bool blends_levels = false;
  /// It matters only to a fetch with gradients, which `Texture` cannot then give.
  bool is_anisotropic = false;
  float level_bias = 0;
  float least_level = 0;
  float most_level = 0;
  std::array<float, 4> border{};
};

/// Where an instruction samples. What its geometry lacks is zero.
struct Place {
  Geometry geometry = Geometry::d2;
  std::uint32_t layer = 0;
  Point coordinates{};
  /// In texels.
  std::array<std::int32_t, 3> offset{};
};

using Index = std::array<std::int32_t, 3>;

/// An image with a sampler. Each fetch takes the image's memory, and reads nothing beyond `Image::bytes` of it,
/// whatever the operands are. An instruction with the wrong geometry gets zeros.
class Texture {
 public:
  Texture() = default;
  Texture(const Image& image, const Sampler& sampler);

  [[nodiscard]] const Image& image() const { return image_; }
  [[nodiscard]] const Sampler& sampler() const { return sampler_; }

  /// Levels of detail, in 256ths. The GPU's compiler asks for level -32 where an instruction names none.
  [[nodiscard]] static std::int32_t level_of(float level = -32);
  [[nodiscard]] std::int32_t level_of(const Place& place, const Point& dx, const Point& dy) const;

  [[nodiscard]] Texel sample(const std::byte* memory, const Place& place, std::int32_t level) const;
  /// One channel of the four texels that a linear filter would blend, in the order of `tld4`.
  [[nodiscard]] Texel gather(const std::byte* memory, const Place& place, unsigned channel) const;
  /// With integer coordinates the sampler has no say. What is outside reads as zero, or is clamped if a level is named.
  [[nodiscard]] Texel load(const std::byte* memory, Geometry geometry, std::uint32_t layer, Index index,
                           std::optional<std::uint32_t> level) const;

 private:
  class Footprint;

  [[nodiscard]] bool serves(Geometry geometry) const;
  [[nodiscard]] Texel decoded(Texel texel) const;

  Image image_;
  Sampler sampler_;
  std::array<Encoding, 4> encodings_{};
  Texel border_{};
  unsigned texel_bytes_ = 0;
  std::int32_t level_bias_ = 0;
  std::int32_t least_level_ = 0;
  std::int32_t most_level_ = 0;
};

}  // namespace warpemu::isa::texture
