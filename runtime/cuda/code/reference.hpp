// A texture or surface reference: a variable that holds the handle of an object.
#pragma once

#include <optional>

#include "runtime/cuda/api/references.hpp"

namespace warpemu::cuda {

struct Binding {
  std::optional<Resource> resource;
  TextureDescription description{};
  /// For linear memory.
  ArrayFormat format = ArrayFormat::f32;
  unsigned channels = 1;
};

struct Reference {
  [[nodiscard]] Status destroy_object() const {
    return (is_surface ? cuSurfObjectDestroy : cuTexObjectDestroy)(object);
  }

  ReferenceHandle handle{};
  DeviceAddress variable = 0;
  bool is_surface = false;
  Binding binding;
  ImageHandle object = 0;
};

}  // namespace warpemu::cuda
