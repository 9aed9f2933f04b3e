// What a texture's or a surface's handle stands for.
#pragma once

#include <cstdint>

#include "isa/numerics/texture/sampler.hpp"

namespace warpemu::emulator {

/// It does not own the image's memory, which each instruction looks up anew.
struct TextureObject {
  /// A surface uses only the image's first level.
  isa::texture::Texture texture;
  std::uint64_t address = 0;
  bool is_surface = false;
};

}  // namespace warpemu::emulator
