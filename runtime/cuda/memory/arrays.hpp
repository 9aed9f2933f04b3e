// Arrays: images whose memory a program cannot address.
#pragma once

#include <optional>
#include <vector>

#include "isa/numerics/texture/image.hpp"
#include "runtime/cuda/api/arrays.hpp"
#include "runtime/cuda/context.hpp"

namespace warpemu::cuda {

struct Storage {
  ArrayDescription description{};
  isa::texture::Image image;
  DeviceAddress address = 0;
};

struct Array : Storage {
  ArrayHandle handle{};
  /// A level belongs to its mipmap.
  bool is_level = false;
};

struct Mipmap : Storage {
  MipmapHandle handle{};
  std::vector<ArrayHandle> levels;
};

[[nodiscard]] isa::texture::TexelFormat texel_format(ArrayFormat format, unsigned channels);

/// No `levels` for a plain array. A mipmap has as many of them as fit.
[[nodiscard]] Storage allocate_storage(const ArrayDescription& description, std::optional<unsigned> levels,
                                       Context& context);
/// Waits for the work that may use it.
void release_storage(DeviceAddress address, Context& context);
[[nodiscard]] Array level_of(const Storage& mipmap, unsigned number);

}  // namespace warpemu::cuda
