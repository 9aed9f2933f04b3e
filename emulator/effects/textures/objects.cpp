#include "emulator/effects/textures/objects.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include <fmt/core.h>

namespace warpemu::emulator {
namespace {

/// The variable at the address, if it has room for a handle. A kernel's parameter counts as one.
const std::byte* variable_at(const Invocation& call, std::uint64_t address, unsigned lane) {
  const Allocation* allocation = call.context().memory->find(address);
  const bool is_global = allocation != nullptr && allocation->kind == Allocation::Kind::variable &&
                         allocation->address == address && allocation->size == sizeof address;
  if (!is_global && resolve_generic(*call.context().launch, address).space != isa::Space::param) return nullptr;
  return call.access({AccessKind::load, isa::Space::generic, address, sizeof address, sizeof address, lane});
}

std::uint64_t handle_of(const Invocation& call, unsigned lane) {
  std::uint64_t handle = call.source(0)[lane];
  if (call.context().environment().textures().has_given(handle)) return handle;
  if (const std::byte* variable = variable_at(call, handle, lane)) std::memcpy(&handle, variable, sizeof handle);
  return handle;
}

std::string why_missing(const Invocation& call, unsigned lane, std::string_view kind) {
  const std::uint64_t given = call.source(0)[lane];
  if (call.context().environment().textures().has_given(handle_of(call, lane))) {
    return fmt::format("the {} has been destroyed", kind);
  }
  const Allocation* allocation = call.context().memory->find(given);
  if (allocation == nullptr) return fmt::format("{:#x} is not the handle of a {}", given, kind);
  return variable_at(call, given, lane) != nullptr
             ? fmt::format("no {} is bound to '{}'", kind, allocation->name)
             : fmt::format("a {} is needed, but this is an address in '{}'", kind, allocation->name);
}

}  // namespace

isa::texture::Geometry geometry_of(const isa::Modifiers& modifiers) {
  const auto& names = isa::texture::geometry_names;
  return static_cast<isa::texture::Geometry>(std::ranges::find_first_of(names, modifiers.words) - names.begin());
}

void Objects::look_up(unsigned lane) {
  const std::string_view kind = wants_surfaces_ ? "surface" : "texture";
  const auto fail = [&](std::string why) { throw Trap(FaultKind::illegal_address, lane, std::move(why)); };
  handle_ = call_.source(0)[lane];
  object_ = call_.context().environment().textures().find(handle_of(call_, lane));
  if (object_ == nullptr) fail(why_missing(call_, lane, kind));
  if (object_->is_surface != wants_surfaces_) {
    fail(fmt::format("a {} is needed, but this is a {}", kind, wants_surfaces_ ? "texture" : "surface"));
  }
  const std::uint64_t bytes = object_->texture.image().bytes();
  const Region region = global_region(call_.context(), object_->address, wants_surfaces_);
  const std::uint64_t offset = object_->address - region.start;
  memory_ = region.holds(offset, bytes) ? region.host + offset
                                        : call_.context().memory->host_address(object_->address, bytes);
  if (memory_ == nullptr) {
    fail(fmt::format("the {}'s memory is {}", kind, call_.context().memory->describe(object_->address, bytes)));
  }
}

}  // namespace warpemu::emulator
