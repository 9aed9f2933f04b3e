#include "isa/numerics/texture/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "isa/numerics/texture/cube.hpp"
#include "isa/numerics/texture/filter.hpp"

namespace warpemu::isa::texture {
namespace {

constexpr std::int32_t in_border = -1;

/// Along one axis: the two texels around a coordinate, and how far it is from the first.
struct Span {
  std::array<std::int32_t, 2> texels{};
  std::int32_t fraction = 0;
};

Encoding encoding_of(TexelFormat format, const Sampler& sampler, unsigned channel) {
  if (format.type == Type::f32) return Encoding::f32;
  if (format.type == Type::f16) return Encoding::f16;
  if (format.type == Type::u32) return Encoding::u32;
  if (format.type == Type::s32) return Encoding::s32;
  if (sampler.reads_integers && !format.is_normalized) return Encoding::short_integer;
  const bool is_colour = channel < std::max(format.channels - 1, 1U);
  switch (format.type) {
    case Type::u8: return sampler.is_srgb && is_colour ? Encoding::srgb : Encoding::unorm8;
    case Type::s8: return Encoding::snorm8;
    case Type::u16: return Encoding::unorm16;
    default: return Encoding::snorm16;
  }
}

bool repeats(AddressMode mode) { return mode == AddressMode::wrap || mode == AddressMode::mirror; }

/// NaNs and subnormals count as zero.
double usable(float coordinate) {
  return std::abs(coordinate) >= 0x1p-126F ? std::clamp(coordinate, -0x1p25F, 0x1p25F) : 0;
}

std::int64_t floor_of(double value) {
  const auto truncated = static_cast<std::int64_t>(value);
  return truncated - (static_cast<double>(truncated) > value ? 1 : 0);
}

/// From the range of `FacePoint` to a normalised coordinate, without rounding up.
double on_face(float coordinate) { return static_cast<double>(floor_of(usable(coordinate) * 0x1p30)) * 0x1p-31 + 0.5; }

/// In 512ths of a texel, rounded down. The coordinate is first cut to `bits` after its point.
std::int64_t scaled(double coordinate, std::int64_t size, int bits, AddressMode mode) {
  const std::int64_t one = std::int64_t{1} << bits;
  const std::int64_t fixed = floor_of(coordinate * static_cast<double>(one));
  return (repeats(mode) ? fixed & (2 * one - 1) : std::clamp(fixed, -64 * one, 64 * one)) * size >> (bits - 9);
}

std::int32_t address(std::int32_t texel, std::int32_t size, AddressMode mode) {
  if (texel >= 0 && texel < size) return texel;
  if (mode == AddressMode::border) return in_border;
  if (mode == AddressMode::clamp) return texel < 0 ? 0 : size - 1;
  const std::int32_t period = mode == AddressMode::wrap ? size : 2 * size;
  const std::int32_t within = (texel % period + period) % period;
  return within < size ? within : period - 1 - within;
}

}  // namespace

/// The texels of one level that a fetch needs.
class Texture::Footprint {
 public:
  Footprint(const Texture& texture, const std::byte* memory, const Place& place, std::int32_t level, bool is_linear)
      : texture_(texture),
        memory_(memory),
        level_(texture.image_.levels[static_cast<unsigned>(level)]),
        is_linear_(is_linear) {
    std::uint32_t slice = std::min(place.layer, texture.image_.layers() - 1);
    if (is_cube(place.geometry)) {
      const FacePoint point = project(place.coordinates);
      crosses_edges_ = is_linear && texture.sampler_.is_seamless;
      spans_ = {span(0, on_face(point.s), 0), span(1, on_face(point.t), 0)};
      slice = 6 * slice + point.face;
    } else {
      // A 1-D texture is a 2-D one to the unit, sampled at y = 0. Under `border`, half of that lies outside.
      const unsigned axes = place.geometry == Geometry::d1 ? 2 : coordinates_of(place.geometry);
      for (unsigned axis = 0; axis < axes; ++axis)
        spans_[axis] = span(axis, usable(place.coordinates[axis]), place.offset[axis]);
    }
    if (place.geometry != Geometry::d3) spans_[2].texels[0] = static_cast<std::int32_t>(slice);
  }

  [[nodiscard]] Texel texel(unsigned in_quad, unsigned plane) const {
    const Index index = {spans_[0].texels[in_quad % 2], spans_[1].texels[in_quad / 2], spans_[2].texels[plane]};
    if (crosses_edges_) return seamless_texel(index);
    return std::ranges::min(index) == in_border ? texture_.border_ : read(index);
  }

  [[nodiscard]] bool is_beyond_corner(unsigned in_quad) const {
    return crosses_edges_ && is_outside(spans_[0].texels[in_quad % 2]) && is_outside(spans_[1].texels[in_quad / 2]);
  }

  /// Reads the texels that the quad uses.
  void fill(Quad& quad, unsigned plane) const {
    for (unsigned i = 0; i < 4; ++i) {
      if (quad.is_used[i]) quad.texels[i] = texel(i, plane);
    }
  }

  void add_to(std::array<Blend, 4>& blends, std::int32_t weight) const {
    const std::int32_t in_front = share_of(weight, whole - spans_[2].fraction);
    std::array<Quad, 2> quads;
    std::size_t count = 0;
    for (const unsigned plane : {0U, 1U}) {
      const std::int32_t share = plane == 0 ? in_front : weight - in_front;
      if (share == 0) continue;
      Quad& quad = quads[count++];
      quad.spread(share, spans_[0].fraction, spans_[1].fraction);
      for (unsigned i = 0; i < 4; ++i) {
        if (is_beyond_corner(i)) quad.leave_out(i);
      }
      fill(quad, plane);
    }
    for (unsigned channel = 0; channel < texture_.image_.format.channels; ++channel) {
      blends[channel].add(texture_.encodings_[channel], {quads.data(), count}, channel);
    }
  }

 private:
  /// Those that a normalised coordinate keeps after its point.
  [[nodiscard]] int coordinate_bits() const {
    const Image& image = texture_.image_;
    const std::uint32_t longest = image.geometry == Geometry::d3 ? std::ranges::max(image.levels[0].size)
                                                                 : std::max(level_.size[0], level_.size[1]);
    const bool is_plain = !image.is_mipmapped && image.geometry <= Geometry::d2;
    return longest <= 8192 ? 21 : longest <= (is_plain ? 65536U : 16384U) ? 22 : 23;
  }

  [[nodiscard]] Span span(unsigned axis, double coordinate, std::int32_t offset) const {
    const auto size = static_cast<std::int32_t>(level_.size[axis]);
    const AddressMode mode = texture_.sampler_.address_modes[axis];
    const std::int64_t position = texture_.sampler_.normalized_coordinates
                                      ? scaled(coordinate, size, coordinate_bits(), mode)
                                      : floor_of(coordinate * 512);
    const std::int64_t from_centres = is_linear_ ? ((position + 1) >> 1) - whole / 2 : (position >> 9) * whole;
    const std::int32_t first = static_cast<std::int32_t>(from_centres >> 8) + offset;
    const auto fraction = static_cast<std::int32_t>(from_centres & (whole - 1));
    // At most one of the two lies beyond the edge, even for an infinite coordinate.
    if (crosses_edges_) return {{std::clamp(first, -1, size - 1), std::clamp(first + 1, 0, size)}, fraction};
    const bool is_clamped = mode == AddressMode::clamp && (first < 0 || first >= size - 1);
    return {{address(first, size, mode), address(first + 1, size, mode)}, is_clamped ? 0 : fraction};
  }

  [[nodiscard]] Texel read(const Index& index) const {
    const std::uint64_t row = level_.row(static_cast<std::uint64_t>(index[1]), static_cast<std::uint64_t>(index[2]));
    return read_texel(texture_.image_.format,
                      memory_ + row + static_cast<std::uint64_t>(index[0]) * texture_.texel_bytes_);
  }

  [[nodiscard]] bool is_outside(std::int32_t texel) const {
    return static_cast<std::uint32_t>(texel) >= level_.size[0];
  }

  [[nodiscard]] Texel seamless_texel(const Index& index) const {
    if (!is_outside(index[0]) && !is_outside(index[1])) return read(index);
    const auto size = static_cast<std::int32_t>(level_.size[0]);
    const std::int32_t face = index[2] % 6;
    const FaceTexel other = across_edge({static_cast<std::uint32_t>(face), index[0], index[1]}, size);
    return read({other.x, other.y, index[2] - face + static_cast<std::int32_t>(other.face)});
  }

  const Texture& texture_;
  const std::byte* memory_;
  const Level& level_;
  bool is_linear_;
  bool crosses_edges_ = false;
  std::array<Span, 3> spans_{};
};

Texture::Texture(const Image& image, const Sampler& sampler)
    : image_(image),
      sampler_(sampler),
      texel_bytes_(image.format.bytes()),
      level_bias_(level_of(std::clamp(sampler.level_bias, -15.0F, 15.0F))) {
  for (unsigned channel = 0; channel < image.format.channels; ++channel) {
    encodings_[channel] = encoding_of(image.format, sampler, channel);
    border_[channel] = encode_border(encodings_[channel], image.format.type, sampler.border[channel]);
  }
  sampler_.normalized_coordinates |= is_cube(image.geometry) || image.is_mipmapped;
  for (AddressMode& mode : sampler_.address_modes) {
    if (sampler_.is_seamless || (repeats(mode) && !sampler_.normalized_coordinates)) mode = AddressMode::clamp;
  }
  const auto last = static_cast<std::int32_t>(image.level_count - 1) * whole;
  least_level_ = std::clamp(level_of(sampler.least_level), 0, last);
  most_level_ = std::clamp(level_of(sampler.most_level), least_level_, last);
}

std::int32_t Texture::level_of(float level) {
  return static_cast<std::int32_t>(std::clamp(usable(level), -256.0, 256.0) * whole);
}

std::int32_t Texture::level_of(const Place& place, const Point& dx, const Point& dy) const {
  const std::array<std::uint32_t, 3>& size = image_.levels[0].size;
  if (is_cube(place.geometry)) return level_on_cube(place.coordinates, dx, dy, size[0]);
  const auto gradient = [&](Point step) {
    // In three dimensions the unit takes no gradients, only the coordinates of neighbouring threads.
    for (unsigned axis = 0; place.geometry == Geometry::d3 && axis < 3; ++axis) {
      step[axis] = place.coordinates[axis] + step[axis] - place.coordinates[axis];
    }
    return in_texels(step, size);
  };
  return level_of_gradients(gradient(dx), gradient(dy));
}

bool Texture::serves(Geometry geometry) const {
  const auto kind_of = [](Geometry given) {
    return given == Geometry::d1 || given == Geometry::layered_d2 ? Geometry::d2
           : is_cube(given)                                       ? Geometry::cube
                                                                  : given;
  };
  return !image_.is_linear_memory && kind_of(geometry) == kind_of(image_.geometry);
}

Texel Texture::decoded(Texel texel) const {
  for (unsigned channel = 0; channel < image_.format.channels; ++channel)
    texel[channel] = decode(encodings_[channel], texel[channel]);
  return texel;
}

Texel Texture::sample(const std::byte* memory, const Place& place, std::int32_t level) const {
  if (!serves(place.geometry)) return {};
  level = std::clamp(level + level_bias_, least_level_, most_level_);
  if (!sampler_.blends_levels) level = (level + whole / 2) / whole * whole;
  const std::int32_t fraction = level % whole;
  const Footprint finer(*this, memory, place, level / whole, sampler_.is_linear);
  if (!sampler_.is_linear && !sampler_.blends_levels) return decoded(finer.texel(0, 0));

  std::array<Blend, 4> blends;
  finer.add_to(blends, whole - fraction);
  if (fraction != 0) Footprint(*this, memory, place, level / whole + 1, sampler_.is_linear).add_to(blends, fraction);
  Texel result{};
  for (unsigned channel = 0; channel < image_.format.channels; ++channel)
    result[channel] = blends[channel].result(encodings_[channel]);
  return result;
}

Texel Texture::gather(const std::byte* memory, const Place& place, unsigned channel) const {
  if (!serves(place.geometry)) return {};
  const Footprint footprint(*this, memory, place, 0, true);
  // Each texel passes through the filter, which flushes subnormals and makes NaNs canonical.
  const auto at = [&](unsigned texel) {
    Quad quad;
    quad.weights[texel] = whole;
    quad.is_used[texel] = true;
    if (footprint.is_beyond_corner(texel)) quad.leave_out(texel);
    footprint.fill(quad, 0);
    Blend blend;
    blend.add(encodings_[channel], {&quad, 1}, channel);
    return blend.result(encodings_[channel]);
  };
  return {at(2), at(3), at(1), at(0)};
}

Texel Texture::load(const std::byte* memory, Geometry geometry, std::uint32_t layer, Index index,
                    std::optional<std::uint32_t> level) const {
  const bool fits = geometry == Geometry::d1 ? image_.is_linear_memory : serves(geometry);
  if (level && image_.is_linear_memory) level = 0;
  if (!fits || level >= image_.level_count) return {};
  if (level) layer = std::min(layer, image_.layers() - 1);
  const Level& rows = image_.levels[level.value_or(0)];
  for (unsigned axis = 0; level && axis < 3; ++axis) {
    index[axis] = std::clamp(index[axis], 0, static_cast<std::int32_t>(rows.size[axis] - 1));
  }
  const auto x = static_cast<std::uint32_t>(index[0]);
  const auto y = static_cast<std::uint32_t>(index[1]);
  const std::uint32_t slice = geometry == Geometry::d3 ? static_cast<std::uint32_t>(index[2]) : layer;
  if (x >= rows.size[0] || y >= rows.size[1] || slice >= rows.size[2]) return {};
  return decoded(read_texel(image_.format, memory + rows.row(y, slice) + std::uint64_t{x} * texel_bytes_));
}

}  // namespace warpemu::isa::texture
