// The formats of the elements of arrays and textures, as each API states them.
#pragma once

#include "runtime/cuda/api/arrays.hpp"
#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

/// `cudaChannelFormatDesc`.
struct Channels {
  enum class Kind : int { signed_integer = 0, unsigned_integer = 1, floating = 2, first_normalized = 5 };

  bool operator==(const Channels&) const = default;

  [[nodiscard]] bool are_integers() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
  [[nodiscard]] std::size_t bytes() const { return (bits[0] + bits[1] + bits[2] + bits[3]) / 8; }

  std::array<int, 4> bits;
  Kind kind;
};

struct Format {
  bool operator==(const Format&) const = default;

  ArrayFormat type;
  unsigned channels;
};

[[nodiscard]] Format format_of(const Channels& channels);
[[nodiscard]] Channels channels_of(Format format);

[[nodiscard]] ArrayDescription describe(ArrayHandle array);
[[nodiscard]] Channels channels_of(ArrayHandle array);

}  // namespace warpemu::cudart
