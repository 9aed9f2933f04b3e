// How many blocks a multiprocessor holds at once, and what keeps it from holding more.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "isa/device.hpp"

namespace warpemu::emulator {

struct Executable;

struct BlockNeeds {
  std::uint32_t threads = 1;
  /// For each thread.
  std::uint32_t registers = 0;
  /// Static and dynamic, without the system's reserved part.
  std::uint64_t shared_bytes = 0;
  std::uint32_t barriers = 0;
  /// How much of the most shared memory the program would like a multiprocessor to have, leaving the rest to L1.
  std::optional<unsigned> carve_out_percent;
};

/// One thing that a multiprocessor shares out among its blocks.
struct Resource {
  std::string_view name;
  std::uint64_t available = 0;
  /// By one block, rounded up to the pieces in which it is handed out.
  std::uint64_t taken = 0;
  /// Empty when there is no end to them.
  std::optional<std::uint32_t> blocks;
};

struct Occupancy {
  /// Zero when such a block cannot run.
  std::uint32_t blocks = 0;
  std::uint32_t warps = 0;
  /// Of the most warps that a multiprocessor can hold.
  double percent = 0;
  /// The resources that allow no more: `registers`, or `blocks and warps`.
  std::string limiters;
  std::array<Resource, 5> resources;
};

[[nodiscard]] std::uint32_t resident_blocks(const BlockNeeds& needs, const isa::DeviceProfile& device);
[[nodiscard]] Occupancy occupancy_of(const BlockNeeds& needs, const isa::DeviceProfile& device);

/// What CUDA's calls answer. Registers are only an estimate, so they leave room for one block of any valid launch.
[[nodiscard]] std::uint32_t promised_blocks(const BlockNeeds& needs, const isa::DeviceProfile& device);

/// As CUDA chooses it: the size up to `most_threads` that keeps the most threads resident, and of those the largest.
/// Zero if none fits.
[[nodiscard]] std::uint32_t best_block_size(std::uint32_t most_threads,
                                            const std::function<std::uint32_t(std::uint32_t threads)>& blocks_of);

/// The registers are those of `Footprint`.
[[nodiscard]] BlockNeeds needs_of(const Executable& executable, std::uint32_t threads,
                                  std::uint64_t dynamic_shared_bytes, const isa::DeviceProfile& device);

}  // namespace warpemu::emulator
