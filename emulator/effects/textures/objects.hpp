// From an instruction's handle to its texture or surface.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/effects/invocation.hpp"
#include "emulator/memory/texture_object.hpp"

namespace warpemu::emulator {

[[nodiscard]] isa::texture::Geometry geometry_of(const isa::Modifiers& modifiers);

/// The objects that the lanes name in an instruction's first source, each looked up once as a rule. The address of a
/// `.texref` or `.surfref` variable stands for the handle that it holds.
class Objects {
 public:
  Objects(const Invocation& call, bool wants_surfaces) : call_(call), wants_surfaces_(wants_surfaces) {}

  /// Throws the `Trap` that says what is wrong with the handle.
  const TextureObject& of(unsigned lane) {
    if (object_ == nullptr || call_.source(0)[lane] != handle_) look_up(lane);
    return *object_;
  }
  /// All of the latest object's image.
  [[nodiscard]] std::byte* memory() const { return memory_; }

 private:
  void look_up(unsigned lane);

  const Invocation& call_;
  bool wants_surfaces_;
  std::uint64_t handle_ = 0;
  const TextureObject* object_ = nullptr;
  std::byte* memory_ = nullptr;
};

}  // namespace warpemu::emulator
