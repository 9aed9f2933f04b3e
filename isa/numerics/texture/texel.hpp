// Texels, and how the texture unit converts them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/types.hpp"

namespace warpemu::isa::texture {

/// A word for each channel: the bits that memory holds, with a signed integer extended; or a result.
using Texel = std::array<std::uint32_t, 4>;

struct TexelFormat {
  /// An integer of 8, 16 or 32 bits, f16 or f32.
  Type type = Type::f32;
  /// 1, 2 or 4. The others read as zero.
  unsigned channels = 1;
  /// For integers of 8 and 16 bits: they stand for fractions, whatever a sampler says, and also to `sust.p`.
  bool is_normalized = false;

  [[nodiscard]] unsigned bytes() const { return bytes_of(type) * channels; }
};

/// What the bits of a channel mean to a texture.
enum class Encoding : std::uint8_t { short_integer, u32, s32, unorm8, snorm8, unorm16, snorm16, srgb, f16, f32 };

[[nodiscard]] Texel read_texel(TexelFormat format, const std::byte* bytes);

/// The result of a fetch that needs no filter.
[[nodiscard]] std::uint32_t decode(Encoding encoding, std::uint32_t bits);

/// The bits that stand for a channel of the border colour. An integer texture takes the colour's own bits.
[[nodiscard]] std::uint32_t encode_border(Encoding encoding, Type type, float colour);

/// The bits that `sust.p` stores: integers saturate, and f16 is truncated.
[[nodiscard]] std::uint32_t encode_formatted(TexelFormat format, std::uint32_t value);

/// An sRGB code as a linear intensity, in units of 2⁻¹⁶.
[[nodiscard]] std::uint32_t srgb_intensity(std::uint32_t code);

}  // namespace warpemu::isa::texture
