#include "isa/device.hpp"

#include <algorithm>

namespace warpemu::isa {
namespace {

constexpr unsigned kib = 1024;
constexpr std::uint64_t gib = std::uint64_t{1} << 30;

/// What a compute capability fixes, whichever card has it.
struct Capability {
  unsigned architecture;
  unsigned blocks;  ///< This and the next two are for one multiprocessor.
  unsigned warps;
  unsigned shared_kib;
  unsigned block_shared_kib;
  unsigned concurrent_grids;
};

// clang-format off
constexpr Capability sm_20{20,  8, 48,  48,  48,  16};
constexpr Capability sm_30{30, 16, 64,  48,  48,  16};
constexpr Capability sm_35{35, 16, 64,  48,  48,  32};
constexpr Capability sm_52{52, 32, 64,  96,  48,  32};
constexpr Capability sm_60{60, 32, 64,  64,  48, 128};
constexpr Capability sm_70{70, 32, 64,  96,  96, 128};
constexpr Capability sm_75{75, 16, 32,  64,  64, 128};
constexpr Capability sm_80{80, 32, 64, 164, 163, 128};
constexpr Capability sm_86{86, 16, 48, 100,  99, 128};
constexpr Capability sm_89{89, 24, 48, 100,  99, 128};
constexpr Capability sm_90{90, 32, 64, 228, 227, 128};
// clang-format on

/// Every card loads the newest PTX, so that today's compilers can target a card whose own driver stopped long ago.
constexpr unsigned newest_ptx = 90;

constexpr DeviceProfile card(std::string_view name, std::string_view product, const Capability& capability,
                             unsigned multiprocessors, unsigned clock_mhz, std::uint64_t memory_bytes) {
  const unsigned architecture = capability.architecture;
  return {
      .name = name,
      .product = product,
      .architecture = architecture,
      .ptx_version = newest_ptx,
      .multiprocessors = multiprocessors,
      .clock_mhz = clock_mhz,
      .memory_bytes = memory_bytes,
      .max_grid = {architecture < 30 ? 65535U : 2147483647U, 65535, 65535},
      .max_block = {1024, 1024, 64},
      .max_threads_per_block = 1024,
      .max_blocks_per_multiprocessor = capability.blocks,
      .max_warps_per_multiprocessor = capability.warps,
      .registers_per_multiprocessor = (architecture < 30 ? 32 : 64) * kib,
      .max_registers_per_thread = architecture < 35 ? 63U : 255U,
      .shared_bytes_per_multiprocessor = capability.shared_kib * kib,
      .max_shared_bytes_per_block = capability.block_shared_kib * kib,
      .reserved_shared_bytes_per_block = architecture < 80 ? 0 : kib,
      .max_parameter_bytes = architecture < 70 ? 4096U : 32764U,
      .max_concurrent_grids = capability.concurrent_grids,
  };
}

// Newest first; the first is the default.
constexpr std::array profiles = {
    card("h100", "NVIDIA H100 80GB HBM3", sm_90, 132, 1980, 80 * gib),
    card("rtx4090", "NVIDIA GeForce RTX 4090", sm_89, 128, 2520, 24 * gib),
    card("rtx3090", "NVIDIA GeForce RTX 3090", sm_86, 82, 1695, 24 * gib),
    card("a100", "NVIDIA A100-SXM4-40GB", sm_80, 108, 1410, 40 * gib),
    card("t4", "Tesla T4", sm_75, 40, 1590, 16 * gib),
    card("rtx2080ti", "NVIDIA GeForce RTX 2080 Ti", sm_75, 68, 1545, 11 * gib),
    card("v100", "Tesla V100-SXM2-16GB", sm_70, 80, 1530, 16 * gib),
    card("p100", "Tesla P100-SXM2-16GB", sm_60, 56, 1480, 16 * gib),
    card("m40", "Tesla M40", sm_52, 24, 1112, 12 * gib),
    card("k40", "Tesla K40m", sm_35, 15, 745, 12 * gib),
    card("k20x", "Tesla K20Xm", sm_35, 14, 732, 6 * gib),
    card("k20", "Tesla K20m", sm_35, 13, 706, 5 * gib),
    card("k10", "Tesla K10", sm_30, 8, 745, 4 * gib),
    card("m2090", "Tesla M2090", sm_20, 16, 1300, 6 * gib),
};

}  // namespace

std::span<const DeviceProfile> device_profiles() { return profiles; }

const DeviceProfile* find_device(std::string_view name) {
  const auto* found = std::ranges::find(profiles, name, &DeviceProfile::name);
  return found == profiles.end() ? nullptr : found;
}

const DeviceProfile& default_device() { return profiles.front(); }

}  // namespace warpemu::isa
