// Allocating, copying and filling memory from a kernel.
#include <algorithm>
#include <array>
#include <cstring>

#include "emulator/effects/device_runtime/call.hpp"
#include "emulator/memory/copy.hpp"

namespace warpemu::emulator::device_runtime {
namespace {

/// Wide enough for a 64-bit number times another, plus a third.
using Wide = __uint128_t;

// The values of `cudaMemcpyKind` that a kernel may give.
constexpr std::uint32_t device_to_device = 3;
constexpr std::uint32_t direction_by_address = 4;

/// Layers of rows of bytes.
struct Rows {
  std::uint64_t address;
  std::uint64_t pitch;
  std::uint64_t rows_per_layer = ~std::uint64_t{0};
};

/// A size or a position, in bytes, rows and layers.
struct Box {
  std::uint64_t x;
  std::uint64_t y;
  std::uint64_t z = 1;

  [[nodiscard]] bool is_empty() const { return x == 0 || y == 0 || z == 0; }
};

/// CUDA's `cudaPitchedPtr`.
struct PitchedPointer {
  std::uint64_t address;
  std::uint64_t pitch;
  std::uint64_t width;
  std::uint64_t height;
};

/// CUDA's `cudaMemcpy3DParms`.
struct BoxCopy {
  struct Side {
    /// A kernel cannot copy CUDA arrays.
    std::uint64_t array;
    Box position;
    PitchedPointer pointer;
  };

  Side from;
  Side to;
  Box size;
  std::uint32_t direction;
};

/// It saturates, so that what lies too far is in no allocation.
std::uint64_t offset_of(const Rows& rows, const Box& position, std::uint64_t base = 0) {
  const auto saturate = [](Wide value) { return static_cast<std::uint64_t>(std::min<Wide>(value, ~std::uint64_t{0})); };
  const std::uint64_t row = saturate(Wide{position.z} * rows.rows_per_layer + position.y);
  return saturate(Wide{row} * rows.pitch + position.x + base);
}

/// Null unless one allocation holds them all.
std::byte* host_address(const GlobalMemory& memory, const Rows& rows, const Box& size) {
  if (rows.pitch < size.x || (size.z > 1 && rows.rows_per_layer < size.y)) return nullptr;
  return memory.host_address(rows.address, offset_of(rows, {size.x, size.y - 1, size.z - 1}));
}

/// A GPU's copy refuses constant memory even as its source.
bool can_transfer(const GlobalMemory& memory, const Rows& rows, const Box& size) {
  const Allocation* owner = memory.find_owner(rows.address);
  return owner != nullptr && owner->is_writable() && host_address(memory, rows, size) != nullptr;
}

/// For when a transfer runs, by which time what it was given may have been freed.
std::byte* require(const GlobalMemory& memory, const Rows& rows, const Box& size) {
  if (std::byte* host = host_address(memory, rows, size)) return host;
  throw Fault(FaultKind::illegal_address,
              "a copy or fill that a kernel asked for reaches memory " + memory.describe(rows.address, size.x));
}

template <class Visit>
void for_each_row(const Box& size, const Visit& visit) {
  for (std::uint64_t layer = 0; layer < size.z; ++layer) {
    for (std::uint64_t row = 0; row < size.y; ++row) visit(Box{0, row, layer});
  }
}

/// The errors are an H200's.
Status copy(const Caller& caller, const Rows& to, const Rows& from, const Box& size, std::uint32_t direction,
            std::uint64_t stream) {
  const GlobalMemory& memory = *context_of(caller).memory;
  if (size.is_empty()) return Status::success;
  if (direction != device_to_device && direction != direction_by_address) return Status::invalid_memcpy_direction;
  if (size.x > std::min(to.pitch, from.pitch)) return Status::invalid_pitch_value;
  if (!can_transfer(memory, to, size) || !can_transfer(memory, from, size)) return Status::invalid_value;
  const auto run = [&environment = context_of(caller).environment(), &memory, to, from, size] {
    std::byte* target = require(memory, to, size);
    const std::byte* source = require(memory, from, size);
    for_each_row(size, [&](const Box& row) {
      environment.announce_copy(to.address + offset_of(to, row), from.address + offset_of(from, row), size.x);
      copy_bytes(target + offset_of(to, row), source + offset_of(from, row), size.x);
    });
  };
  return enqueue(caller, stream, Transfer{"copy", run});
}

Status fill(const Caller& caller, const Rows& to, std::uint32_t value, const Box& size, std::uint64_t stream) {
  const GlobalMemory& memory = *context_of(caller).memory;
  if (size.is_empty()) return Status::success;
  if (!can_transfer(memory, to, size)) return Status::invalid_value;
  const auto run = [&environment = context_of(caller).environment(), &memory, to, value, size] {
    std::byte* target = require(memory, to, size);
    for_each_row(size, [&](const Box& row) {
      environment.announce_copy(to.address + offset_of(to, row), 0, size.x);
      std::memset(target + offset_of(to, row), static_cast<int>(value), size.x);
    });
  };
  return enqueue(caller, stream, Transfer{"fill", run});
}

Status copy_row(Caller& caller) {
  const std::uint64_t to = caller.next_doubleword();
  const std::uint64_t from = caller.next_doubleword();
  const std::uint64_t bytes = caller.next_doubleword();
  const std::uint32_t direction = caller.next_word();
  return copy(caller, {to, bytes}, {from, bytes}, {bytes, 1}, direction, caller.next_doubleword());
}

Status copy_rows(Caller& caller) {
  const Rows to{caller.next_doubleword(), caller.next_doubleword()};
  const Rows from{caller.next_doubleword(), caller.next_doubleword()};
  const Box area{caller.next_doubleword(), caller.next_doubleword()};
  const std::uint32_t direction = caller.next_word();
  return copy(caller, to, from, area, direction, caller.next_doubleword());
}

Status copy_box(Caller& caller) {
  const std::uint64_t address = caller.next_doubleword();
  if (address == 0) return Status::invalid_value;
  const auto box = caller.load<BoxCopy>(address);
  if (box.from.array != 0 || box.to.array != 0) return Status::invalid_value;
  const auto rows_of = [](const BoxCopy::Side& side) {
    Rows rows{side.pointer.address, side.pointer.pitch, side.pointer.height};
    rows.address = offset_of(rows, side.position, rows.address);
    return rows;
  };
  return copy(caller, rows_of(box.to), rows_of(box.from), box.size, box.direction, caller.next_doubleword());
}

Status fill_row(Caller& caller) {
  const std::uint64_t to = caller.next_doubleword();
  const std::uint32_t value = caller.next_word();
  const std::uint64_t bytes = caller.next_doubleword();
  return fill(caller, {to, bytes}, value, {bytes, 1}, caller.next_doubleword());
}

Status fill_rows(Caller& caller) {
  const Rows to{caller.next_doubleword(), caller.next_doubleword()};
  const std::uint32_t value = caller.next_word();
  const Box area{caller.next_doubleword(), caller.next_doubleword()};
  return fill(caller, to, value, area, caller.next_doubleword());
}

Status fill_box(Caller& caller) {
  const PitchedPointer to{caller.next_doubleword(), caller.next_doubleword(), caller.next_doubleword(),
                          caller.next_doubleword()};
  const std::uint32_t value = caller.next_word();
  const Box size{caller.next_doubleword(), caller.next_doubleword(), caller.next_doubleword()};
  return fill(caller, {to.address, to.pitch, to.height}, value, size, caller.next_doubleword());
}

Status allocate(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const std::uint64_t bytes = caller.next_doubleword();
  if (out == 0 || bytes == 0) return Status::invalid_value;
  const std::uint64_t address = caller.heap().allocate(bytes);
  if (address == 0) return Status::memory_allocation;
  caller.store(out, address);
  return Status::success;
}

Status release(Caller& caller) {
  const std::uint64_t address = caller.next_doubleword();
  return address == 0 || caller.heap().release(address) ? Status::success : Status::invalid_value;
}

constexpr auto calls = std::to_array<SystemCall>({
    {"MemcpyAsync", with_status<copy_row>, 9, 1},
    {"Memcpy2DAsync", with_status<copy_rows>, 15, 1},
    {"Memcpy3DAsync", with_status<copy_box>, 4, 1},
    {"MemsetAsync", with_status<fill_row>, 7, 1},
    {"Memset2DAsync", with_status<fill_rows>, 11, 1},
    {"Memset3DAsync", with_status<fill_box>, 17, 1},
    {"Malloc", with_status<allocate>, 4, 1},
    {"Free", with_status<release>, 2, 1},
});

}  // namespace

std::span<const SystemCall> memory_calls() { return calls; }

}  // namespace warpemu::emulator::device_runtime
