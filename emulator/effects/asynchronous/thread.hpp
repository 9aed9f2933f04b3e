// One thread's part in an asynchronous instruction: its operands, the memory that they name, and starting its copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "emulator/effects/invocation.hpp"

namespace warpemu::emulator {

/// A checked place in the shared memory of a block of the cluster.
struct SharedPlace {
  Block* block;
  std::uint32_t offset;

  [[nodiscard]] std::byte* host() const { return block->shared.data() + offset; }
  [[nodiscard]] std::uint32_t address() const { return block->facts.shared_origin + offset; }
};

/// Whose shared memory an operand may name.
enum class Owner : std::uint8_t { own_block, any_block };

class AsyncThread {
 public:
  AsyncThread(Invocation& call, unsigned lane) : call_(call), lane_(lane) {}

  [[nodiscard]] Invocation& call() const { return call_; }
  [[nodiscard]] Context& context() const { return call_.context(); }
  [[nodiscard]] unsigned lane() const { return lane_; }
  [[nodiscard]] Issuer issuer() const;

  [[nodiscard]] std::uint64_t source(std::size_t index) const { return call_.source(index)[lane_]; }
  [[nodiscard]] std::uint32_t word(std::size_t index) const { return static_cast<std::uint32_t>(source(index)); }

  /// The address is a generic one if the instruction names no space.
  [[nodiscard]] SharedPlace shared(AccessKind kind, std::uint64_t address, std::uint64_t bytes, std::uint64_t alignment,
                                   Owner owner) const;
  [[nodiscard]] SharedPlace mbarrier(std::uint64_t address, Owner owner) const {
    return shared(AccessKind::atomic, address, sizeof(std::uint64_t), sizeof(std::uint64_t), owner);
  }
  /// Checks an access that happens later.
  void check(AccessKind kind, isa::Space space, std::uint64_t address, std::uint64_t bytes,
             std::uint64_t alignment) const;
  /// Checks an access that happens now, and tells the observer.
  [[nodiscard]] std::byte* access(AccessKind kind, isa::Space space, std::uint64_t address, std::uint32_t bytes,
                                  std::uint64_t alignment) const;

  /// Sends data to `target` and its bytes to the mbarrier there, or to the same offsets in each of `multicast`'s
  /// blocks.
  void deliver(Delivery delivery, const SharedPlace& target, std::uint64_t barrier_address,
               std::optional<std::uint16_t> multicast = {}) const;

  [[noreturn]] void refuse(const std::string& message) const {
    throw Trap(FaultKind::illegal_instruction, lane_, message);
  }

 private:
  Invocation& call_;
  unsigned lane_;
};

/// Makes an effect of what one thread does.
template <void (*Function)(const AsyncThread&)>
void for_each_thread(Invocation& call) {
  for (const unsigned lane : call.each_lane()) Function(AsyncThread(call, lane));
}

/// What a copy engine's reduction does to elements of `type` in `space`. The modifiers name the operation.
[[nodiscard]] Reduction reduction_of(const isa::Modifiers& modifiers, isa::Type type, isa::Space space,
                                     bool flushes = false);

}  // namespace warpemu::emulator
