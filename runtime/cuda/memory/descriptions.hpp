// From CUDA's descriptions of arrays and textures to the emulator's. Replay uses this too, so it keeps no state.
// What makes no sense throws `Refusal`.
#pragma once

#include <optional>

#include "isa/numerics/texture/sampler.hpp"
#include "runtime/cuda/api/arrays.hpp"

namespace warpemu::cuda {

struct Storage {
  ArrayDescription description{};
  isa::texture::Image image;
  DeviceAddress address = 0;
};

[[nodiscard]] isa::texture::TexelFormat texel_format(ArrayFormat format, unsigned channels);

/// Still without an address. No `levels` for a plain array; a mipmap has as many of them as fit.
[[nodiscard]] Storage lay_out_array(const ArrayDescription& description, std::optional<unsigned> levels);
[[nodiscard]] Storage one_level(const Storage& mipmap, unsigned number);
[[nodiscard]] Storage plain_memory(const LinearResource& memory, bool is_pitched);

/// Another format of the same size, and some of the levels and layers.
[[nodiscard]] isa::texture::Image seen_through(const ViewExtent& view, const Storage& storage);
[[nodiscard]] isa::texture::Sampler sampler_of(const TextureDescription& description);

}  // namespace warpemu::cuda
