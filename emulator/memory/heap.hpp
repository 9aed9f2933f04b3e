// What `malloc` in a kernel draws on.
#pragma once

#include <cstdint>
#include <mutex>

#include "emulator/memory/global_memory.hpp"
#include "emulator/settings.hpp"

namespace warpemu::emulator {

/// Each block is an allocation of its own, with exact bounds. The heap only counts them against its limit.
class Heap {
 public:
  Heap(GlobalMemory& memory, const Limits& limits) : memory_(memory), limits_(limits) {}

  /// Null when the heap is full.
  [[nodiscard]] std::uint64_t allocate(std::uint64_t bytes);
  /// Says whether `address` is the start of a block.
  [[nodiscard]] bool release(std::uint64_t address);

 private:
  GlobalMemory& memory_;
  const Limits& limits_;
  std::mutex mutex_;
  std::uint64_t bytes_in_use_ = 0;
};

}  // namespace warpemu::emulator
