#include "runtime/api/device_keys.hpp"

namespace warpemu::internal {

std::vector<DeviceKey> keys_of(DeviceDescription& device) {
  constexpr std::uint64_t kib = 1 << 10;
  constexpr std::uint64_t mib = 1 << 20;
  isa::DeviceProfile& top = device.profile;
  auto& [granules, units, caches, atomics, clocks, memory, host] = device.hardware;
  // clang-format off
  return {
      {"", "name", &device.name, 1, 255, "As reports call it"},
      {"", "product", &device.product, 1, 255, "As CUDA calls it"},
      {"", "architecture", &top.architecture, 20, 90, "35 for sm_35; decides the features"},
      {"", "ptx_version", &top.ptx_version, 20, 90, "The newest that it loads: 90 for 9.0"},
      {"", "multiprocessors", &top.multiprocessors, 1, 1024},
      {"", "clock_mhz", &top.clock_mhz, 1, 100000, "Unless --clock chooses another level"},
      {"", "memory_bytes", &top.memory_bytes, 16 * mib, 512 * kib * mib, "Before ECC takes its share"},
      {"", "max_grid", KeyList{top.max_grid, true}, 1, 2147483647},
      {"", "max_block", KeyList{top.max_block, true}, 1, 1024},
      {"", "max_threads_per_block", &top.max_threads_per_block, 32, 1024},
      {"", "max_blocks_per_multiprocessor", &top.max_blocks_per_multiprocessor, 1, 256},
      {"", "max_warps_per_multiprocessor", &top.max_warps_per_multiprocessor, 1, 256},
      {"", "registers_per_multiprocessor", &top.registers_per_multiprocessor, kib, mib},
      {"", "max_registers_per_thread", &top.max_registers_per_thread, 16, 255},
      {"", "shared_bytes_per_multiprocessor", &top.shared_bytes_per_multiprocessor, kib, 16 * mib},
      {"", "max_shared_bytes_per_block", &top.max_shared_bytes_per_block, kib, 227 * kib},
      {"", "reserved_shared_bytes_per_block", &top.reserved_shared_bytes_per_block, 0, kib, "The system's: 0 or 1024"},
      {"", "max_parameter_bytes", &top.max_parameter_bytes, 256, 32764},
      {"", "max_concurrent_grids", &top.max_concurrent_grids, 1, 1024},

      {"granules", "registers_per_warp", &granules.registers_per_warp, 1, kib, "A warp takes a multiple of this"},
      {"granules", "register_partitions", &granules.register_partitions, 1, 32, "A warp's registers lie in one"},
      {"granules", "shared_bytes", &granules.shared_bytes, 1, kib, "A block takes a multiple of this"},
      {"granules", "carve_outs_kib", KeyList{granules.carve_outs_kib}, 1, 16 * kib, "The sizes of shared memory"},
      {"granules", "barriers", &granules.barriers, 0, 4096, "Of a multiprocessor; 0 for enough"},

      {"units", "issued_warps", &units.issued_warps, 1, 64, "All these are for one multiprocessor and cycle"},
      {"units", "instructions_per_issue", &units.instructions_per_issue, 1, 8},
      {"units", "f32_lanes", &units.f32_lanes, 1, 4096},
      {"units", "integer_lanes", &units.integer_lanes, 1, 4096},
      {"units", "f64_lanes", &units.f64_lanes, 1, 4096},
      {"units", "load_store_lanes", &units.load_store_lanes, 1, 4096},
      {"units", "special_function_lanes", &units.special_function_lanes, 1, 4096},
      {"units", "tensor_cores", &units.tensor_cores, 0, 64},
      {"units", "tensor_products", &units.tensor_products, 0, mib, "Dense f16, of all tensor cores together"},

      {"caches", "bank_bytes", &caches.bank_bytes, 4, 8, "Of each of shared memory's 32 banks: 4 or 8"},
      {"caches", "l1_bytes", &caches.l1_bytes, kib, 16 * mib, "Of a multiprocessor"},
      {"caches", "l1_holds_shared", &caches.l1_holds_shared, 0, 1, "Whether shared memory is taken out of L1"},
      {"caches", "l1_caches_global", &caches.l1_caches_global, 0, 1, "Otherwise global loads go straight to L2"},
      {"caches", "read_only_bytes", &caches.read_only_bytes, 0, 16 * mib, "For ld.global.nc; 0 where L1 serves it"},
      {"caches", "l2_bytes", &caches.l2_bytes, 4 * kib, kib * mib, "Of the device"},
      {"caches", "l2_bytes_per_cycle", &caches.l2_bytes_per_cycle, 1, mib},

      {"atomics", "cycles_for_one_address", &atomics.cycles_for_one_address, 1, 1024, "On global memory"},
      {"atomics", "distinct_per_cycle", &atomics.distinct_per_cycle, 1, mib},

      {"clocks", "levels_mhz", KeyList{clocks.levels_mhz}, 1, 100000, "What --clock can choose"},

      {"memory", "clock_mhz", &memory.clock_mhz, 1, 100000, "Two transfers a cycle"},
      {"memory", "bus_bits", &memory.bus_bits, 8, mib},
      {"memory", "has_ecc", &memory.has_ecc},
      {"memory", "ecc_is_on", &memory.ecc_is_on, 0, 1, "Even without --ecc"},
      {"memory", "ecc_percent", &memory.ecc_percent, 0, 50, "The share of memory that ECC takes"},

      {"host", "work_queues", &host.work_queues, 1, 1024, "1 on Fermi, 32 with Hyper-Q"},
      {"host", "copy_engines", &host.copy_engines, 1, 64, "With 2, both directions overlap"},
      {"host", "link_gigabytes_per_second", &host.link_gigabytes_per_second, 1, 100000, "In each direction"},
  };
  // clang-format on
}

}  // namespace warpemu::internal
