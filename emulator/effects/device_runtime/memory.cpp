// Allocating, copying and filling memory from a kernel.
#include <array>
#include <cstring>

#include "emulator/effects/device_runtime/call.hpp"
#include "emulator/memory/copy.hpp"

namespace warpemu::emulator::device_runtime {
namespace {

/// Rows of bytes, at a distance from each other.
struct Rows {
  std::uint64_t address;
  std::uint64_t pitch;
};

struct Area {
  std::uint64_t width;
  std::uint64_t height;
};

/// Null unless one allocation holds them all.
std::byte* host_address(const GlobalMemory& memory, const Rows& rows, const Area& area) {
  std::uint64_t bytes = 0;
  if (rows.pitch < area.width || __builtin_mul_overflow(rows.pitch, area.height - 1, &bytes) ||
      __builtin_add_overflow(bytes, area.width, &bytes)) {
    return nullptr;
  }
  return memory.host_address(rows.address, bytes);
}

/// For when a transfer runs, by which time what it was given may have been freed.
std::byte* require(const GlobalMemory& memory, const Rows& rows, const Area& area) {
  if (std::byte* host = host_address(memory, rows, area)) return host;
  throw Fault(FaultKind::illegal_address,
              "a copy or fill that a kernel asked for reaches memory " + memory.describe(rows.address, area.width));
}

Status copy(const Caller& caller, const Rows& to, const Rows& from, const Area& area, std::uint64_t stream) {
  const GlobalMemory& memory = *context_of(caller).memory;
  if (area.width == 0 || area.height == 0) return Status::success;
  if (host_address(memory, to, area) == nullptr || host_address(memory, from, area) == nullptr)
    return Status::invalid_value;
  const auto run = [&memory, to, from, area] {
    std::byte* target = require(memory, to, area);
    const std::byte* source = require(memory, from, area);
    for (std::uint64_t row = 0; row < area.height; ++row)
      copy_bytes(target + row * to.pitch, source + row * from.pitch, area.width);
  };
  return enqueue(caller, stream, Transfer{"copy", run});
}

Status fill(const Caller& caller, const Rows& to, std::uint32_t value, const Area& area, std::uint64_t stream) {
  const GlobalMemory& memory = *context_of(caller).memory;
  if (area.width == 0 || area.height == 0) return Status::success;
  if (host_address(memory, to, area) == nullptr) return Status::invalid_value;
  const auto run = [&memory, to, value, area] {
    std::byte* target = require(memory, to, area);
    for (std::uint64_t row = 0; row < area.height; ++row)
      std::memset(target + row * to.pitch, static_cast<int>(value), area.width);
  };
  return enqueue(caller, stream, Transfer{"fill", run});
}

/// A copy's direction comes before its stream, and says nothing here.
std::uint64_t stream_after_direction(Caller& caller) {
  caller.next_word();
  return caller.next_doubleword();
}

Status copy_row(Caller& caller) {
  const std::uint64_t to = caller.next_doubleword();
  const std::uint64_t from = caller.next_doubleword();
  const std::uint64_t bytes = caller.next_doubleword();
  return copy(caller, {to, bytes}, {from, bytes}, {bytes, 1}, stream_after_direction(caller));
}

Status copy_rows(Caller& caller) {
  const Rows to{caller.next_doubleword(), caller.next_doubleword()};
  const Rows from{caller.next_doubleword(), caller.next_doubleword()};
  const Area area{caller.next_doubleword(), caller.next_doubleword()};
  return copy(caller, to, from, area, stream_after_direction(caller));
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
  const Area area{caller.next_doubleword(), caller.next_doubleword()};
  return fill(caller, to, value, area, caller.next_doubleword());
}

Status allocate(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const std::uint64_t bytes = caller.next_doubleword();
  if (out == 0) return Status::invalid_value;
  const std::uint64_t address = context_of(caller).environment().heap().allocate(bytes);
  caller.store(out, address);
  return address != 0 || bytes == 0 ? Status::success : Status::memory_allocation;
}

Status release(Caller& caller) {
  const std::uint64_t address = caller.next_doubleword();
  return address == 0 || context_of(caller).environment().heap().release(address) ? Status::success
                                                                                  : Status::invalid_value;
}

constexpr auto calls = std::to_array<SystemCall>({
    {"MemcpyAsync", with_status<copy_row>, 9, 1},
    {"Memcpy2DAsync", with_status<copy_rows>, 15, 1},
    {"MemsetAsync", with_status<fill_row>, 7, 1},
    {"Memset2DAsync", with_status<fill_rows>, 11, 1},
    {"Malloc", with_status<allocate>, 4, 1},
    {"Free", with_status<release>, 2, 1},
});

}  // namespace

std::span<const SystemCall> memory_calls() { return calls; }

}  // namespace warpemu::emulator::device_runtime
