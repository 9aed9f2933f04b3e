// What a kernel needs of a device, as CUDA's function attributes tell it.
#pragma once

#include <cstdint>

#include "isa/device.hpp"

namespace warpemu::emulator {

struct Executable;

/// Registers and local memory are estimates of a GPU compiler's, so they never make a launch fail.
struct Footprint {
  std::uint32_t max_threads_per_block = 0;
  std::uint32_t registers = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t constant_bytes = 0;
};

[[nodiscard]] Footprint footprint_of(const Executable& executable, const isa::DeviceProfile& device);

/// Static and dynamic, with what lies between them. An absurd size stays absurd, and does not wrap.
[[nodiscard]] std::uint64_t block_shared_bytes(const Executable& executable, std::uint64_t dynamic_bytes);

}  // namespace warpemu::emulator
