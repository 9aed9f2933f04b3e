#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "emulator/memory/texture_object.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/state.hpp"

namespace warpemu {
namespace {

using internal::Access;
using internal::refuse;
using isa::texture::Geometry;

constexpr std::uint32_t longest_side = 1 << 17;
constexpr std::uint32_t most_linear_texels = 1 << 28;
constexpr std::uint64_t most_layers = 2048;

isa::texture::TexelFormat format_of(const ImageLayout& layout) {
  using enum isa::Type;
  constexpr std::array types = {u8, s8, u16, s16, u32, s32, f16, f32};
  if (layout.channels != 1 && layout.channels != 2 && layout.channels != 4) {
    refuse("a texel has 1, 2 or 4 channels, not {}", layout.channels);
  }
  return {types.at(static_cast<std::size_t>(layout.type)), layout.channels};
}

void check_size(const ImageLayout& layout, Geometry geometry, bool is_linear) {
  const std::array size = {layout.size.x, layout.size.y, layout.size.z};
  const unsigned axes = is_cube(geometry) ? 2 : coordinates_of(geometry);
  const std::uint32_t most = is_linear ? most_linear_texels : longest_side;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axis >= axes && size.at(axis) != 1)
      refuse("this geometry has {}, so the size's {} must be 1", internal::counted(axes, "dimension"), "xyz"[axis]);
    if (size.at(axis) == 0 || size.at(axis) > most) refuse("a side has 1 to {} texels, not {}", most, size.at(axis));
  }
  if (is_cube(geometry) && size[0] != size[1]) refuse("a cube's faces are square, not {} by {}", size[0], size[1]);
  const auto most_levels = static_cast<unsigned>(is_linear ? 1 : std::bit_width(std::ranges::max(size)));
  if (layout.levels == 0 || layout.levels > most_levels)
    refuse("this image has 1 to {} levels, not {}", most_levels, layout.levels);
}

isa::texture::Image image_of(const ImageLayout& layout, const Buffer& buffer) {
  const bool is_linear = layout.geometry == ImageLayout::Geometry::linear;
  const Geometry geometry = is_linear ? Geometry::d1 : static_cast<Geometry>(layout.geometry);
  check_size(layout, geometry, is_linear);
  const auto with_layers = [&](std::uint64_t layers) {
    const auto slices = static_cast<std::uint32_t>(layers * (is_cube(geometry) ? 6 : layout.size.z));
    return lay_out(format_of(layout), geometry, {layout.size.x, layout.size.y, slices}, layout.levels, 1);
  };
  const std::uint64_t layer_bytes = with_layers(1).bytes();
  const std::uint64_t layers = is_layered(geometry) ? std::max<std::uint64_t>(buffer.size() / layer_bytes, 1) : 1;
  if (layers * layer_bytes != buffer.size()) {
    refuse("{} takes {} bytes, but the buffer has {}", is_layered(geometry) ? "each layer" : "the image", layer_bytes,
           buffer.size());
  }
  if (layers > most_layers) refuse("an image has at most {} layers, not {}", most_layers, layers);
  isa::texture::Image image = with_layers(layers);
  image.is_linear_memory = is_linear;
  image.is_mipmapped = layout.levels > 1;
  return image;
}

isa::texture::Sampler sampler_of(const Sampling& sampling, const isa::texture::Image& image) {
  const isa::Type type = image.format.type;
  const bool is_linear = sampling.filter == Sampling::Filter::linear;
  const bool blends_levels = sampling.level_filter == Sampling::Filter::linear;
  if (sampling.normalized_values && (isa::is_float(type) || isa::bits_of(type) == 32)) {
    refuse("only integers of 8 and 16 bits have normalized values, and these are {}", isa::name_of(type));
  }
  if ((is_linear || blends_levels) && !isa::is_float(type) && !sampling.normalized_values) {
    refuse("a linear filter needs floats or normalized values, and these are plain {}", isa::name_of(type));
  }
  const auto mode = [&](std::size_t axis) {
    const Sampling::Address given = sampling.address.at(axis);
    const bool is_normalized = sampling.normalized_coordinates || image.is_mipmapped || is_cube(image.geometry);
    if ((given == Sampling::Address::wrap || given == Sampling::Address::mirror) && !is_normalized) {
      refuse("wrap and mirror need normalized coordinates");
    }
    return static_cast<isa::texture::AddressMode>(given);
  };
  return {.address_modes = {mode(0), mode(1), mode(2)},
          .normalized_coordinates = sampling.normalized_coordinates,
          .is_linear = is_linear,
          .reads_integers = !sampling.normalized_values,
          .blends_levels = blends_levels,
          .most_level = static_cast<float>(image.level_count),
          .border = sampling.border};
}

}  // namespace

struct [[gnu::visibility("hidden")]] Image::State {
  State(Buffer of_buffer, const emulator::TextureObject& object)
      : buffer(std::move(of_buffer)), handle(Access::core(buffer).machine.environment().textures().create(object)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    internal::Core& core = Access::core(buffer);
    core.keep_for_work(std::shared_ptr<emulator::TextureTable>(
        &core.machine.environment().textures(),
        [ended = handle](emulator::TextureTable* table) { table->destroy(ended); }));
  }

  Buffer buffer;
  std::uint64_t handle;
};

Image::Image(std::shared_ptr<State> state) : state_(std::move(state)) {}

Image Image::texture(const Buffer& buffer, const ImageLayout& layout, const Sampling& sampling) {
  const isa::texture::Image image = image_of(layout, buffer);
  return Access::make<Image>(buffer, emulator::TextureObject{{image, sampler_of(sampling, image)}, buffer.address()});
}

Image Image::surface(const Buffer& buffer, const ImageLayout& layout) {
  if (layout.levels != 1) refuse("a surface has no mipmap levels");
  return Access::make<Image>(buffer, emulator::TextureObject{{image_of(layout, buffer), {}}, buffer.address(), true});
}

std::uint64_t Image::handle() const noexcept { return state_->handle; }

}  // namespace warpemu
