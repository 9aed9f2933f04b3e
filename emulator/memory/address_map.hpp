// Where things lie among a kernel's addresses.
//
// Device allocations and the windows lie where Linux puts nothing, so that the host cannot read them by accident and
// memory shared with the host can keep its host address.
#pragma once

#include <cstdint>

namespace warpemu::emulator {

[[nodiscard]] constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

inline constexpr std::uint64_t device_memory_begin = 0x2000'0000'0000;
inline constexpr std::uint64_t device_memory_end = 0x5000'0000'0000;

/// A function's address is `code_begin + code_stride * its index in the module`. PTX may keep one in 32 bits.
inline constexpr std::uint64_t code_begin = 0x4000'0000;
inline constexpr std::uint64_t code_stride = 16;

/// The parts of the generic address space that stand for a block's or a thread's own memory.
enum class Window : std::uint8_t { shared, local, param };

inline constexpr std::uint64_t windows_begin = 0x1f00'0000'0000;
inline constexpr std::uint64_t window_bytes = std::uint64_t{1} << 32;
inline constexpr unsigned window_kinds = 4;
inline constexpr unsigned window_generations = 64;
inline constexpr std::uint64_t windows_end = windows_begin + window_bytes * window_kinds * window_generations;

/// Each nesting depth has windows of its own, so that a parent's pointer is recognised when a child uses it.
[[nodiscard]] constexpr std::uint64_t window_base(Window window, unsigned depth) {
  return windows_begin + window_bytes * (depth % window_generations * window_kinds + static_cast<unsigned>(window));
}

/// A shared address holds its block's rank in the cluster above this bit, as on an H100.
inline constexpr unsigned shared_rank_shift = 24;

/// The `.param` address of a kernel's first parameter. Lower ones are a device function's, which are local addresses.
inline constexpr std::uint32_t kernel_parameters_begin = 1U << 24;

/// The most local memory that a GPU gives a thread.
inline constexpr std::uint32_t max_stack_bytes = 512 * 1024;

}  // namespace warpemu::emulator
