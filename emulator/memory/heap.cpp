#include "emulator/memory/heap.hpp"

#include <algorithm>
#include <new>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

/// A block takes whole granules, and one more for its header.
std::uint64_t footprint(std::uint64_t bytes) {
  constexpr std::uint64_t granule = 16;
  return align_up(bytes, granule) + granule;
}

}  // namespace

std::uint64_t Heap::allocate(std::uint64_t bytes) {
  // An H200 gives a block for no bytes too.
  bytes = std::max<std::uint64_t>(bytes, 1);
  const std::scoped_lock lock(mutex_);
  if (bytes > limits_.heap_bytes || bytes_in_use_ + footprint(bytes) > limits_.heap_bytes) return 0;
  try {
    const std::uint64_t address = memory_.allocate(bytes, Allocation::Kind::heap, {}).address;
    bytes_in_use_ += footprint(bytes);
    return address;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

bool Heap::release(std::uint64_t address) {
  const std::scoped_lock lock(mutex_);
  const Allocation* block = memory_.find(address);
  if (block == nullptr || block->kind != Allocation::Kind::heap || block->address != address) return false;
  bytes_in_use_ -= footprint(block->size);
  return memory_.release(address);
}

}  // namespace warpemu::emulator
