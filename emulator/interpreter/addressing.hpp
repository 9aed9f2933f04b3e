// From a kernel's address to the host's, with every check.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/interpreter/context.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {

struct Request {
  AccessKind kind;
  isa::Space space;
  std::uint64_t address;
  std::uint64_t bytes;
  /// A power of two.
  std::uint64_t alignment;
  unsigned lane;
  bool is_ordered = false;
};

/// For a load, store or atomic.
[[nodiscard]] inline AccessKind kind_of_access(const ir::Op& op) {
  if (op.code == ir::Code::load) return AccessKind::load;
  return op.code == ir::Code::store ? AccessKind::store : AccessKind::atomic;
}

struct Location {
  std::byte* host;
  /// Where it turned out to be: `global`, `shared`, `local` or `param`.
  isa::Space space;
};

/// Handles every space, and throws the `Trap` that describes a bad access.
[[nodiscard]] Location locate_anywhere(const Context& context, const Request& request);

/// Empty where there is no allocation, or where it cannot be written and must be.
[[nodiscard, gnu::always_inline]] inline Region global_region(const Context& context, std::uint64_t address,
                                                              bool writes) {
  const Allocation* allocation = context.memory->find(address);
  if (allocation == nullptr || (writes && !allocation->is_writable())) return {};
  return {allocation->address, allocation->reach, allocation->host};
}

/// As `locate_anywhere`, but quick for global memory and the block's own shared memory.
[[nodiscard]] inline Location locate(const Context& context, const Request& request) {
  const bool is_shared = request.space == isa::Space::shared;
  const bool is_global = request.space == isa::Space::global || request.space == isa::Space::generic;
  const Region region = is_shared   ? context.shared
                        : is_global ? global_region(context, request.address, request.kind != AccessKind::load)
                                    : Region{};
  const std::uint64_t offset = request.address - region.start;
  if (!region.holds(offset, request.bytes) || (request.address & (request.alignment - 1)) != 0) {
    return locate_anywhere(context, request);
  }
  return {region.host + offset, is_shared ? isa::Space::shared : isa::Space::global};
}

/// The space that a generic address points into, and the address there.
struct SpaceAddress {
  isa::Space space;
  std::uint64_t address;
};

[[nodiscard]] SpaceAddress resolve_generic(const Launch& launch, std::uint64_t address);

/// The block of the cluster that a shared address names, or null.
[[nodiscard]] Block* block_of_shared_address(const Context& context, std::uint64_t address);

}  // namespace warpemu::emulator
