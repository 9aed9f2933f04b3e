#include "isa/numerics/texture/texel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/numerics/formats.hpp"

namespace warpemu::isa::texture {
namespace {

// Read from the GPU. The entries are up to 1.3 units of their last place from the standard's curve.
// clang-format off
constexpr std::array<std::uint32_t, 256> srgb_intensities = {
        0,    20,    40,    60,    80,   100,   120,   140,   160,   180,   200,   220,   240,   264,   288,   312,
      340,   368,   396,   428,   460,   492,   524,   560,   600,   636,   676,   720,   760,   804,   852,   896,
      944,  1000,  1048,  1104,  1160,  1216,  1272,  1328,  1392,  1456,  1520,  1584,  1648,  1720,  1792,  1864,
     1936,  2016,  2096,  2176,  2256,  2336,  2416,  2496,  2592,  2688,  2768,  2864,  2960,  3056,  3152,  3264,
     3360,  3456,  3584,  3680,  3776,  3904,  4000,  4128,  4256,  4352,  4480,  4608,  4736,  4864,  4992,  5120,
     5248,  5408,  5536,  5664,  5824,  5952,  6112,  6240,  6400,  6560,  6688,  6848,  7008,  7168,  7328,  7488,
     7680,  7808,  8000,  8192,  8320,  8512,  8704,  8896,  9088,  9280,  9472,  9664,  9856, 10048, 10240, 10432,
    10624, 10816, 11008, 11264, 11456, 11648, 11904, 12096, 12288, 12544, 12736, 12992, 13184, 13440, 13696, 13888,
    14144, 14400, 14656, 14848, 15104, 15360, 15616, 15872, 16128, 16384, 16640, 16896, 17152, 17408, 17664, 18048,
    18304, 18560, 18816, 19072, 19456, 19712, 19968, 20224, 20608, 20864, 21120, 21504, 21760, 22144, 22400, 22784,
    23040, 23296, 23680, 24064, 24320, 24704, 24960, 25344, 25600, 25984, 26368, 26752, 27008, 27392, 27776, 28032,
    28416, 28800, 29184, 29568, 29952, 30336, 30720, 30976, 31488, 31744, 32256, 32512, 33024, 33280, 33792, 34048,
    34560, 35072, 35328, 35840, 36096, 36608, 37120, 37376, 37888, 38400, 38656, 39168, 39680, 39936, 40448, 40960,
    41216, 41728, 42240, 42752, 43264, 43520, 44032, 44544, 45056, 45568, 45824, 46336, 46848, 47360, 47872, 48384,
    48896, 49408, 49920, 50432, 50944, 51456, 51968, 52480, 52992, 53504, 54016, 54528, 55040, 55552, 56064, 56576,
    57088, 57600, 58112, 58624, 59392, 59904, 60416, 60928, 61440, 61952, 62464, 62976, 64000, 64512, 65024, 65536,
};
// clang-format on

template <class Channel>
Texel read_channels(unsigned channels, const std::byte* bytes) {
  Texel texel{};
  for (unsigned i = 0; i < channels; ++i) {
    Channel channel;
    std::memcpy(&channel, bytes + i * sizeof channel, sizeof channel);
    texel[i] = static_cast<std::uint32_t>(std::int64_t{channel});
  }
  return texel;
}

std::uint32_t fraction_of(std::uint32_t bits, float largest) {
  return std::bit_cast<std::uint32_t>(std::max(static_cast<float>(static_cast<std::int32_t>(bits)) / largest, -1.0F));
}

/// The colour is cut to four more bits than the result has, and ties go towards zero.
std::uint32_t to_normalized(float colour, unsigned bits, float least) {
  if (std::isnan(colour)) return 0;
  const unsigned kept = bits + 4;
  const auto fixed =
      static_cast<std::uint64_t>(std::abs(std::clamp(colour, least, 1.0F)) * static_cast<float>(1U << kept));
  const auto magnitude = static_cast<std::uint32_t>((fixed * ((1U << bits) - 1) + (1U << (kept - 1)) - 1) >> kept);
  return colour < 0 ? 0 - magnitude : magnitude;
}

std::uint32_t to_srgb(float colour) {
  const double linear = colour > 0 ? std::min(colour, 1.0F) : 0;
  const double code = linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return static_cast<std::uint32_t>(std::lround(255 * code));
}

/// A NaN keeps its sign and what fits of its payload.
std::uint32_t truncate_to_half(float value) {
  if (!std::isnan(value)) return numerics::encode(numerics::f16, value, Rounding::rz);
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits >> 16 & 0x8000) | 0x7c00 | std::max(bits >> 13 & 0x3ff, 1U);
}

}  // namespace

Texel read_texel(TexelFormat format, const std::byte* bytes) {
  switch (format.type) {
    case Type::u8: return read_channels<std::uint8_t>(format.channels, bytes);
    case Type::s8: return read_channels<std::int8_t>(format.channels, bytes);
    case Type::u16:
    case Type::f16: return read_channels<std::uint16_t>(format.channels, bytes);
    case Type::s16: return read_channels<std::int16_t>(format.channels, bytes);
    default: return read_channels<std::uint32_t>(format.channels, bytes);
  }
}

std::uint32_t decode(Encoding encoding, std::uint32_t bits) {
  switch (encoding) {
    case Encoding::unorm8: return fraction_of(bits, 255);
    case Encoding::snorm8: return fraction_of(bits, 127);
    case Encoding::unorm16: return fraction_of(bits, 65535);
    case Encoding::snorm16: return fraction_of(bits, 32767);
    case Encoding::srgb: return fraction_of(srgb_intensity(bits), 65536);
    case Encoding::f16: return std::bit_cast<std::uint32_t>(numerics::decode(numerics::f16, bits));
    default: return bits;
  }
}

std::uint32_t encode_border(Encoding encoding, Type type, float colour) {
  switch (encoding) {
    case Encoding::unorm8: return to_normalized(colour, 8, 0);
    case Encoding::snorm8: return to_normalized(colour, 7, -1);
    case Encoding::unorm16: return to_normalized(colour, 16, 0);
    case Encoding::snorm16: return to_normalized(colour, 15, -1);
    case Encoding::srgb: return to_srgb(colour);
    case Encoding::f16: return truncate_to_half(colour);
    default: return read_texel({type, 1}, reinterpret_cast<const std::byte*>(&colour))[0];
  }
}

std::uint32_t encode_formatted(TexelFormat format, std::uint32_t value) {
  if (format.is_normalized) {
    const bool has_sign = is_signed(format.type);
    return to_normalized(std::bit_cast<float>(value), bits_of(format.type) - (has_sign ? 1 : 0), has_sign ? -1 : 0);
  }
  const auto saturate = [&](std::int32_t most) {
    return static_cast<std::uint32_t>(std::clamp(static_cast<std::int32_t>(value), -most - 1, most));
  };
  switch (format.type) {
    case Type::u8: return std::min(value, 0xffU);
    case Type::u16: return std::min(value, 0xffffU);
    case Type::s8: return saturate(0x7f);
    case Type::s16: return saturate(0x7fff);
    case Type::f16: return truncate_to_half(std::bit_cast<float>(value));
    default: return value;
  }
}

std::uint32_t srgb_intensity(std::uint32_t code) { return srgb_intensities[code]; }

}  // namespace warpemu::isa::texture
