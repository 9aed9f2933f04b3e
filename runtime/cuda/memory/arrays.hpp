// Arrays: images whose memory a program cannot address.
#pragma once

#include <optional>
#include <vector>

#include "runtime/cuda/context.hpp"
#include "runtime/cuda/memory/descriptions.hpp"

namespace warpemu::cuda {

struct Array : Storage {
  ArrayHandle handle{};
  /// A level belongs to its mipmap.
  bool is_level = false;
};

struct Mipmap : Storage {
  MipmapHandle handle{};
  std::vector<ArrayHandle> levels;
};

[[nodiscard]] Storage allocate_storage(const ArrayDescription& description, std::optional<unsigned> levels,
                                       Context& context);
/// Waits for the work that may use it.
void release_storage(DeviceAddress address, Context& context);
[[nodiscard]] Array level_of(const Storage& mipmap, unsigned number);

}  // namespace warpemu::cuda
