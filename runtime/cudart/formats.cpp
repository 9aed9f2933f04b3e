#include "runtime/cudart/formats.hpp"

#include <algorithm>

namespace warpemu::cudart {
namespace {

struct Translation {
  Format format;
  Channels channels;
};

constexpr Channels alike(unsigned count, int bits, Channels::Kind kind) {
  Channels channels = {.kind = kind};
  std::fill_n(channels.bits.begin(), count, bits);
  return channels;
}

constexpr auto translations = [] {
  using enum ArrayFormat;
  using Kind = Channels::Kind;
  constexpr std::array counts = {1U, 2U, 4U};
  std::array<Translation, 36> all{};
  auto next = all.begin();
  const auto add = [&](ArrayFormat type, int bits, Kind kind) {
    for (const unsigned count : counts) *next++ = {{type, count}, alike(count, bits, kind)};
  };
  add(u8, 8, Kind::unsigned_integer);
  add(u16, 16, Kind::unsigned_integer);
  add(u32, 32, Kind::unsigned_integer);
  add(s8, 8, Kind::signed_integer);
  add(s16, 16, Kind::signed_integer);
  add(s32, 32, Kind::signed_integer);
  add(f16, 16, Kind::floating);
  add(f32, 32, Kind::floating);
  // Both APIs number the normalised formats in the same order.
  for (int index = 0; index < 12; ++index) {
    const unsigned count = counts[index % 3];
    const ArrayFormat type{static_cast<int>(first_normalized) + index};
    const Kind kind{static_cast<int>(Kind::first_normalized) + index};
    *next++ = {{type, count}, alike(count, index % 6 < 3 ? 8 : 16, kind)};
  }
  return all;
}();

template <class Key>
const Translation& find(const Key& key, Key Translation::* side) {
  const auto* const found = std::ranges::find(translations, key, side);
  require(found != translations.end(), error::invalid_channels);
  return *found;
}

}  // namespace

Format format_of(const Channels& channels) { return find(channels, &Translation::channels).format; }

Channels channels_of(Format format) { return find(format, &Translation::format).channels; }

ArrayDescription describe(ArrayHandle array) {
  ArrayDescription description{};
  check(cuArray3DGetDescriptor_v2(&description, array));
  return description;
}

Channels channels_of(ArrayHandle array) {
  const ArrayDescription description = describe(array);
  return channels_of({description.format, description.channels});
}

}  // namespace warpemu::cudart
