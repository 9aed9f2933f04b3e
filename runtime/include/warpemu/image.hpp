// Textures and surfaces.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include <warpemu/buffer.hpp>
#include <warpemu/export.hpp>
#include <warpemu/launch.hpp>

namespace warpemu {

/// How a buffer holds texels: without padding, in rows, then planes, faces or layers, and then mipmap levels.
struct ImageLayout {
  enum class Type : std::uint8_t { u8, s8, u16, s16, u32, s32, f16, f32 };
  /// A layered image has as many layers as fill the buffer. `linear` is for `tex.1d` with an integer index.
  enum class Geometry : std::uint8_t { d1, d2, d3, layered_d1, layered_d2, cube, layered_cube, linear };

  Type type = Type::f32;
  /// 1, 2 or 4.
  unsigned channels = 1;
  Geometry geometry = Geometry::d2;
  /// In texels, of one layer or face. Each further level has half of it, rounded down.
  Dim3 size;
  unsigned levels = 1;
};

struct Sampling {
  enum class Filter : std::uint8_t { point, linear };
  /// `wrap` and `mirror` need normalised coordinates.
  enum class Address : std::uint8_t { wrap, clamp, mirror, border };

  Filter filter = Filter::point;
  /// Between mipmap levels.
  Filter level_filter = Filter::point;
  std::array<Address, 3> address{Address::clamp, Address::clamp, Address::clamp};
  std::array<float, 4> border{};
  /// From 0 to 1 across the image. Cubes and mipmaps always have them.
  bool normalized_coordinates = false;
  /// Integers of 8 and 16 bits read as f32 fractions of their largest value.
  bool normalized_values = false;
};

/// A texture or a surface on a buffer, which it keeps alive. Copies share it, and it lasts until the launches made
/// before the last one is gone have ended.
class WARPEMU_API Image {
 public:
  /// These throw `InputError` for a layout that does not fill the buffer exactly, and for settings that make no sense.
  [[nodiscard]] static Image texture(const Buffer& buffer, const ImageLayout& layout, const Sampling& sampling = {});
  [[nodiscard]] static Image surface(const Buffer& buffer, const ImageLayout& layout);

  /// What a kernel takes as an argument. Writing it to a `.texref` or `.surfref` variable binds that.
  [[nodiscard]] std::uint64_t handle() const noexcept;

 private:
  friend struct internal::Access;
  struct State;
  explicit Image(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace warpemu
