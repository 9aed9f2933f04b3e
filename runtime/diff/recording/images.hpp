// Recorded textures and surfaces in the emulator's terms. What it does not support throws `cuda::Refusal`.
#pragma once

#include "emulator/memory/texture_object.hpp"
#include "runtime/diff/recording/recording.hpp"

namespace warpemu::diff {

/// How a recording holds the texels of a whole array.
[[nodiscard]] isa::texture::Image packed_layout(const ArrayShape& array);

[[nodiscard]] ImageObject::Sampling sampling_of(const cuda::TextureDescription& description);

/// With the address that `image` has.
[[nodiscard]] emulator::TextureObject object_of(const ImageObject& image);

}  // namespace warpemu::diff
