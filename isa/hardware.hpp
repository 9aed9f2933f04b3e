// What a device is built of. It decides occupancy and estimates of speed, and never what a kernel computes.
#pragma once

#include <array>
#include <cstdint>

namespace warpemu::isa {

/// Each member is a section of a device's file, with the same names: see `isa/devices/`.
struct Hardware {
  /// The pieces in which a multiprocessor hands out what it has.
  struct Granules {
    unsigned registers_per_warp;
    /// The register file has this many equal parts, and a warp's registers lie in one.
    unsigned register_partitions;
    unsigned shared_bytes;
    /// The sizes that shared memory can take at the cost of L1, from the least up, and then zeros.
    std::array<std::uint32_t, 12> carve_outs_kib;
    /// For all its blocks together; 0 where they never run out.
    unsigned barriers;
  } granules;

  /// For one multiprocessor and cycle.
  struct Units {
    unsigned issued_warps;
    unsigned instructions_per_issue;
    unsigned f32_lanes;
    unsigned integer_lanes;
    unsigned f64_lanes;
    unsigned load_store_lanes;
    unsigned special_function_lanes;
    unsigned tensor_cores;
    /// Dense f16 products of all its tensor cores together.
    unsigned tensor_products;
  } units;

  /// L2 is the whole device's, and the others are one multiprocessor's.
  struct Caches {
    /// The width of each of shared memory's 32 banks.
    unsigned bank_bytes;
    unsigned l1_bytes;
    /// Whether the shared memory of resident blocks is taken out of `l1_bytes`.
    bool l1_holds_shared;
    /// Otherwise ordinary global loads go straight to L2, and L1 serves local memory.
    bool l1_caches_global;
    /// A cache of its own for `ld.global.nc` and textures; 0 where L1 serves them.
    unsigned read_only_bytes;
    unsigned l2_bytes;
    unsigned l2_bytes_per_cycle;
  } caches;

  /// On global memory, for the whole device.
  struct Atomics {
    unsigned cycles_for_one_address;
    unsigned distinct_per_cycle;
  } atomics;

  struct Clocks {
    /// What `DeviceProfile::clock_mhz` can be set to, from the base clock up, and then zeros.
    std::array<std::uint32_t, 8> levels_mhz;
  } clocks;

  struct Memory {
    unsigned clock_mhz;
    unsigned bus_bits;
    bool has_ecc;
    bool ecc_is_on;
    /// The share of memory that turning ECC on takes; 0 where the check bits have memory of their own.
    double ecc_percent;

    /// Two transfers a cycle.
    [[nodiscard]] constexpr double bytes_per_second() const { return clock_mhz * 2e6 * bus_bits / 8; }
  } memory;

  /// Between the host and the device.
  struct Host {
    unsigned work_queues;
    unsigned copy_engines;
    /// In each direction.
    double link_gigabytes_per_second;
  } host;
};

}  // namespace warpemu::isa
