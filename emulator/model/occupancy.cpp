#include "emulator/model/occupancy.hpp"

#include <algorithm>
#include <vector>

#include "emulator/footprint.hpp"
#include "emulator/interpreter/state.hpp"
#include "emulator/memory/address_map.hpp"
#include "isa/hardware.hpp"

namespace warpemu::emulator {
namespace {

std::uint32_t warps_of(const BlockNeeds& needs) {
  return static_cast<std::uint32_t>(align_up(std::max(needs.threads, 1U), warp_size) / warp_size);
}

Resource divide(std::string_view name, std::uint64_t available, std::uint64_t taken, bool is_allowed = true) {
  Resource resource{name, available, taken};
  if (taken != 0) resource.blocks = is_allowed ? static_cast<std::uint32_t>(available / taken) : 0;
  return resource;
}

/// What a partition has left over, too little for another warp, is lost.
Resource share_registers(const BlockNeeds& needs, const isa::DeviceProfile& device) {
  const isa::Hardware::Granules& granules = device.hardware->granules;
  const std::uint64_t of_warp = align_up(std::uint64_t{needs.registers} * warp_size, granules.registers_per_warp);
  Resource resource{"registers", device.registers_per_multiprocessor, of_warp * warps_of(needs)};
  if (of_warp == 0) return resource;
  const std::uint64_t warps =
      resource.available / granules.register_partitions / of_warp * granules.register_partitions;
  const bool is_allowed = needs.registers <= device.max_registers_per_thread;
  resource.blocks = is_allowed ? static_cast<std::uint32_t>(warps / warps_of(needs)) : 0;
  return resource;
}

/// A preferred carve-out grows to the next size that there is, and until one block fits.
Resource share_shared_memory(const BlockNeeds& needs, const isa::DeviceProfile& device) {
  const isa::Hardware::Granules& granules = device.hardware->granules;
  const std::uint64_t taken =
      align_up(needs.shared_bytes + device.reserved_shared_bytes_per_block, granules.shared_bytes);
  std::uint64_t available = device.shared_bytes_per_multiprocessor;
  if (needs.carve_out_percent) {
    const std::uint64_t wanted = std::max(available * *needs.carve_out_percent / 100, taken);
    for (const std::uint64_t kib : granules.carve_outs_kib) {
      if (kib != 0 && kib << 10 >= wanted) available = std::min(available, kib << 10);
    }
  }
  return divide("shared memory", available, taken, needs.shared_bytes <= device.max_shared_bytes_per_block);
}

auto resources_of(const BlockNeeds& needs, const isa::DeviceProfile& device) {
  const unsigned barriers = device.hardware->granules.barriers;
  return std::array{
      divide("blocks", device.max_blocks_per_multiprocessor, 1),
      divide("warps", device.max_warps_per_multiprocessor, warps_of(needs),
             needs.threads <= device.max_threads_per_block),
      share_registers(needs, device),
      share_shared_memory(needs, device),
      divide("barriers", barriers, barriers != 0 ? needs.barriers : 0),
  };
}

std::string join(const std::vector<std::string_view>& names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += i == 0 ? "" : i + 1 == names.size() ? " and " : ", ";
    text += names[i];
  }
  return text;
}

/// All up to the highest that it names, or might name through a register.
std::uint32_t barriers_of(const ir::Program& program) {
  std::uint32_t barriers = 0;
  for (const ir::Function& function : program.functions) {
    for (const ir::Block& block : function.blocks) {
      for (const ir::Op& op : block.ops) {
        if (op.code != ir::Code::barrier) continue;
        const auto literal = program.literal_of(op.sources.front());
        if (!literal || *literal >= barriers_per_block) return barriers_per_block;
        barriers = std::max(barriers, static_cast<std::uint32_t>(*literal) + 1);
      }
    }
  }
  return barriers;
}

}  // namespace

std::uint32_t resident_blocks(const BlockNeeds& needs, const isa::DeviceProfile& device) {
  std::uint32_t blocks = device.max_blocks_per_multiprocessor;
  for (const Resource& resource : resources_of(needs, device))
    blocks = std::min(blocks, resource.blocks.value_or(blocks));
  return blocks;
}

Occupancy occupancy_of(const BlockNeeds& needs, const isa::DeviceProfile& device) {
  Occupancy occupancy{.blocks = resident_blocks(needs, device), .resources = resources_of(needs, device)};
  occupancy.warps = occupancy.blocks * warps_of(needs);
  occupancy.percent = 100.0 * occupancy.warps / device.max_warps_per_multiprocessor;
  std::vector<std::string_view> limiters;
  for (const Resource& resource : occupancy.resources) {
    if (resource.blocks == occupancy.blocks) limiters.push_back(resource.name);
  }
  occupancy.limiters = join(limiters);
  return occupancy;
}

std::uint32_t promised_blocks(const BlockNeeds& needs, const isa::DeviceProfile& device) {
  if (const std::uint32_t blocks = resident_blocks(needs, device); blocks != 0) return blocks;
  BlockNeeds without_registers = needs;
  without_registers.registers = 0;
  return std::min(resident_blocks(without_registers, device), 1U);
}

std::uint32_t best_block_size(std::uint32_t most_threads,
                              const std::function<std::uint32_t(std::uint32_t threads)>& blocks_of) {
  std::uint32_t best_size = 0;
  std::uint32_t best_threads = 0;
  // After the limit itself, only whole warps are tried.
  for (std::uint32_t size = most_threads; size != 0; size = (size - 1) / warp_size * warp_size) {
    if (const std::uint32_t threads = size * blocks_of(size); threads > best_threads) {
      best_size = size;
      best_threads = threads;
    }
  }
  return best_size;
}

BlockNeeds needs_of(const Executable& executable, std::uint32_t threads, std::uint64_t dynamic_shared_bytes,
                    const isa::DeviceProfile& device) {
  return {.threads = threads,
          .registers = footprint_of(executable, device).registers,
          .shared_bytes = block_shared_bytes(executable, dynamic_shared_bytes),
          .barriers = barriers_of(executable.program)};
}

}  // namespace warpemu::emulator
