// What must hold of any fetch. The bits themselves are checked against a GPU in tests/conformance/textures.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <random>
#include <vector>

#include <doctest/doctest.h>

#include "isa/numerics/texture/cube.hpp"
#include "isa/numerics/texture/sampler.hpp"

namespace warpemu::isa::texture {
namespace {

class Chance {
 public:
  std::uint32_t word() { return static_cast<std::uint32_t>(engine_()); }
  std::uint32_t below(std::uint32_t limit) { return word() % limit; }
  bool flip() { return below(2) == 0; }

  float number() {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    constexpr std::array odd = {
        0.0F, 1.0F, -1.0F, 1e-40F, -1e-40F, 3e38F, infinity, -infinity, std::numeric_limits<float>::quiet_NaN()};
    if (flip()) return static_cast<float>(below(4000)) / 1000 - 2;
    return flip() ? odd.at(below(odd.size())) : std::bit_cast<float>(word());
  }
  Point point() { return {number(), number(), number()}; }

  Image image() {
    const auto geometry = static_cast<Geometry>(below(geometry_names.size()));
    const std::uint32_t width = 1 + below(9);
    const std::uint32_t height = is_cube(geometry) ? width : coordinates_of(geometry) > 1 ? 1 + below(9) : 1;
    const std::uint32_t layers = is_layered(geometry) || geometry == Geometry::d3 ? 1 + below(3) : 1;
    return lay_out({Type::f32, 1}, geometry, {width, height, is_cube(geometry) ? 6 * layers : layers}, 1 + below(4), 1);
  }

  Sampler sampler() {
    const auto mode = [&] { return static_cast<AddressMode>(below(4)); };
    return {.address_modes = {mode(), mode(), mode()},
            .normalized_coordinates = flip(),
            .is_linear = flip(),
            .is_seamless = flip(),
            .blends_levels = flip(),
            .level_bias = number(),
            .least_level = number(),
            .most_level = number(),
            .border = {1}};
  }

 private:
  std::mt19937 engine_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

}  // namespace

TEST_CASE("whatever the operands, the weights add up to one and no fetch leaves the image") {
  constexpr std::size_t margin = 4096;
  constexpr auto one = std::bit_cast<std::uint32_t>(1.0F);
  Chance chance;
  unsigned wrong = 0;
  for (int round = 0; round < 2000; ++round) {
    const Texture texture(chance.image(), chance.sampler());
    const std::size_t texels = texture.image().bytes() / sizeof(float);
    std::vector<float> floats(texels + 2 * margin, std::numeric_limits<float>::quiet_NaN());
    std::fill_n(floats.begin() + margin, texels, 1.0F);
    const auto* memory = reinterpret_cast<const std::byte*>(floats.data() + margin);
    for (int fetch = 0; fetch < 50; ++fetch) {
      const auto offset = [&] { return static_cast<std::int32_t>(chance.below(64)) - 32; };
      const Place place{texture.image().geometry, chance.word(), chance.point(), {offset(), offset(), offset()}};
      const std::int32_t level =
          chance.flip() ? Texture::level_of(chance.number()) : texture.level_of(place, chance.point(), chance.point());
      wrong += texture.sample(memory, place, level)[0] != one ? 1 : 0;
      wrong += texture.gather(memory, place, 0) != Texel{one, one, one, one} ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("each edge of a cube leads to the face that leads back") {
  constexpr std::int32_t size = 5;
  const auto beyond_edges = [](std::uint32_t face, std::int32_t along) {
    return std::array<FaceTexel, 4>{{{face, -1, along}, {face, size, along}, {face, along, -1}, {face, along, size}}};
  };
  for (std::uint32_t face = 0; face < 6; ++face) {
    for (const FaceTexel outside : beyond_edges(face, 1)) {
      const FaceTexel there = across_edge(outside, size);
      const auto stepped = [](std::int32_t at) { return at == 0 ? -1 : at == size - 1 ? size : at; };
      const FaceTexel back = across_edge({there.face, stepped(there.x), stepped(there.y)}, size);
      CHECK(there.face / 2 != face / 2);
      CHECK(back.face == face);
      CHECK(stepped(back.x) == outside.x);
      CHECK(stepped(back.y) == outside.y);
    }
  }
}

}  // namespace warpemu::isa::texture
