#include "emulator/effects/asynchronous/thread.hpp"

#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/transfers/landing.hpp"

namespace warpemu::emulator {

using isa::Space;

Issuer AsyncThread::issuer() const {
  const Context& running = context();
  return {{running.routine->function->source, &call_.instruction()},
          running.block->facts.rank,
          running.warp->index,
          lane_bit(lane_)};
}

SharedPlace AsyncThread::shared(AccessKind kind, std::uint64_t address, std::uint64_t bytes, std::uint64_t alignment,
                                Owner owner) const {
  if (call_.instruction().modifiers.space == Space::generic) {
    const SpaceAddress resolved = resolve_generic(*context().launch, address);
    if (resolved.space != Space::shared) {
      throw Trap(FaultKind::illegal_address, lane_,
                 fmt::format("the generic address {:#x} must point to shared memory, not to {} memory", address,
                             isa::name_of(resolved.space)));
    }
    address = resolved.address;
  }
  address = static_cast<std::uint32_t>(address);
  check(kind, Space::shared, address, bytes, alignment);
  Block* block = block_of_shared_address(context(), address);
  if (owner == Owner::own_block && block != context().block) {
    throw Trap(
        FaultKind::illegal_address, lane_,
        fmt::format("the address must be in the block's own shared memory, not in that of rank {}", block->facts.rank));
  }
  return {block, static_cast<std::uint32_t>(address - block->facts.shared_origin)};
}

void AsyncThread::check(AccessKind kind, Space space, std::uint64_t address, std::uint64_t bytes,
                        std::uint64_t alignment) const {
  static_cast<void>(locate(context(), {kind, space, address, bytes, alignment, lane_}));
}

std::byte* AsyncThread::access(AccessKind kind, Space space, std::uint64_t address, std::uint32_t bytes,
                               std::uint64_t alignment) const {
  announce_range(context(), issuer(), kind, space, address, bytes);
  return call_.access({kind, space, address, bytes, alignment, lane_});
}

void AsyncThread::deliver(Delivery delivery, const SharedPlace& target, std::uint64_t barrier_address,
                          std::optional<std::uint16_t> multicast) const {
  const SharedPlace barrier = mbarrier(barrier_address, Owner::any_block);
  delivery.issuer = issuer();
  delivery.barrier = barrier.offset;
  delivery.target.offset = target.offset;
  if (!multicast) {
    if (barrier.block != target.block) {
      refuse(fmt::format("the data goes to the block of rank {}, but its mbarrier is in that of rank {}",
                         target.block->facts.rank, barrier.block->facts.rank));
    }
    return start_delivery(context(), *target.block, std::move(delivery));
  }
  std::vector<Block>& blocks = context().cluster->blocks;
  if (*multicast >> blocks.size() != 0) {
    refuse(fmt::format("the multicast mask {:#x} names a block outside the cluster of {}", *multicast, blocks.size()));
  }
  for (const unsigned rank : EachLane(*multicast)) start_delivery(context(), blocks[rank], delivery);
}

/// Unlike `red`, a copy engine keeps f32 subnormals in global memory too, as measured on an H100.
Reduction reduction_of(const isa::Modifiers& modifiers, isa::Type type, Space space, bool flushes) {
  isa::Modifiers typed = modifiers;
  typed.types[0] = type;
  return {isa::atomic_function(typed, type == isa::Type::f32 && !flushes ? Space::shared : space), isa::bytes_of(type)};
}

}  // namespace warpemu::emulator
