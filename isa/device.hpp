// The GPUs that warpemu can stand in for.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace warpemu::isa {

struct Hardware;

struct DeviceProfile {
  std::string_view name;     ///< As `--device` takes it: `h100`.
  std::string_view product;  ///< As the driver reports it.
  unsigned architecture;     ///< 90 for compute capability 9.0.
  unsigned ptx_version;      ///< The newest that it loads: 90 for 9.0.
  unsigned multiprocessors;
  unsigned clock_mhz;
  std::uint64_t memory_bytes;
  std::array<std::uint32_t, 3> max_grid;
  std::array<std::uint32_t, 3> max_block;
  unsigned max_threads_per_block;
  unsigned max_blocks_per_multiprocessor;
  unsigned max_warps_per_multiprocessor;
  unsigned registers_per_multiprocessor;
  unsigned max_registers_per_thread;
  unsigned shared_bytes_per_multiprocessor;
  unsigned max_shared_bytes_per_block;       ///< Static and dynamic together, for a kernel that opts in.
  unsigned reserved_shared_bytes_per_block;  ///< The system's part, at the start of a block's window.
  unsigned max_parameter_bytes;
  unsigned max_concurrent_grids;
  const Hardware* hardware;  ///< Never null; in `isa/hardware.hpp`.
};

/// Those that are built in, newest first.
[[nodiscard]] std::span<const DeviceProfile> device_profiles();
/// Null when there is none of that name.
[[nodiscard]] const DeviceProfile* find_device(std::string_view name);
[[nodiscard]] const DeviceProfile& default_device();

}  // namespace warpemu::isa
