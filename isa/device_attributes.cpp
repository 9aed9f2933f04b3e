// What a profile does not fix is as measured on an H100, except that a facility which warpemu lacks is denied, so that
// a program takes its other way: sharing between processes, remote access, compression and sparse arrays.
#include "isa/device_attributes.hpp"

#include <algorithm>
#include <array>

#include "isa/hardware.hpp"

namespace warpemu::isa {
namespace {

constexpr int last_attribute = 147;
constexpr unsigned threads_per_warp = 32;

struct Constant {
  int attribute;
  unsigned value;
};

// Those that are not listed are zero.
// clang-format off
constexpr auto constants = std::to_array<Constant>({
    {9, 65536}, {10, threads_per_warp},                  // constant bytes, warp size
    {11, 2147483647}, {14, 512}, {30, 512}, {51, 32},    // largest pitch; texture, surface and pitch alignment
    {15, 1}, {31, 1},                                    // overlapping copies and kernels
    {19, 1}, {41, 1}, {91, 1}, {99, 1}, {113, 1},        // mapped and registered host memory, unified addresses
    {34, 6}, {139, 0x233010de}, {140, 0x16c110de},       // PCI device, product and subsystem
    {44, 1}, {78, 1}, {79, 1}, {80, 1},                  // gather, stream priorities, L1 for global and local memory
    {115, 1}, {142, 1}, {144, 1},                        // memory pools on the device and on the host
    {102, 1}, {141, 1}, {145, 1},                        // virtual memory management, likewise
    {122, 1}, {123, 1},                                  // stream memory operations: 64 bits, waiting for NOR
    {131, ~0U},                                          // no NUMA node of its own
    // The largest textures.
    {21, 131072}, {69, 268435456}, {77, 32768},          // 1-D: array, linear, mipmapped
    {22, 131072}, {23, 65536},                           // 2-D
    {70, 131072}, {71, 65000}, {72, 2097120},            // 2-D linear, and its pitch
    {73, 32768}, {74, 32768}, {45, 32768}, {46, 32768},  // 2-D mipmapped, and for gather
    {24, 16384}, {25, 16384}, {26, 16384},               // 3-D
    {47, 8192}, {48, 8192}, {49, 32768},                 // 3-D, the other shape
    {42, 32768}, {43, 2048},                             // 1-D layered
    {27, 32768}, {28, 32768}, {29, 2048},                // 2-D layered
    {52, 32768}, {53, 32768}, {54, 2046},                // cube map, and layered
    // The largest surfaces.
    {55, 32768}, {56, 131072}, {57, 65536},              // 1-D, 2-D
    {58, 16384}, {59, 16384}, {60, 16384},               // 3-D
    {61, 32768}, {62, 2048},                             // 1-D layered
    {63, 32768}, {64, 32768}, {65, 2048},                // 2-D layered
    {66, 32768}, {67, 32768}, {68, 2046},                // cube map, and layered
});
// clang-format on

unsigned value_of(const DeviceProfile& device, int attribute, int ordinal) {
  const auto since = [&](unsigned architecture, unsigned value = 1) {
    return device.architecture >= architecture ? value : 0;
  };
  const Hardware& hardware = *device.hardware;
  switch (attribute) {
    case 1: return device.max_threads_per_block;
    case 2:
    case 3:
    case 4: return device.max_block[attribute - 2];
    case 5:
    case 6:
    case 7: return device.max_grid[attribute - 5];
    case 12:
    case 82: return device.registers_per_multiprocessor;
    case 8: return std::min(device.max_shared_bytes_per_block, 48U << 10);  // unless a kernel opts in
    case 13: return device.clock_mhz * 1000;
    case 16: return device.multiprocessors;
    case 32: return hardware.memory.ecc_is_on ? 1 : 0;
    case 33: return ordinal;  // PCI bus
    case 36: return hardware.memory.clock_mhz * 1000;
    case 37: return hardware.memory.bus_bits;
    case 38: return hardware.caches.l2_bytes;
    case 39: return device.max_warps_per_multiprocessor * threads_per_warp;
    case 40: return hardware.host.copy_engines;
    case 75: return device.architecture / 10;
    case 76: return device.architecture % 10;
    case 81: return device.shared_bytes_per_multiprocessor;
    case 87: return hardware.units.f32_lanes / hardware.units.f64_lanes;
    case 97: return device.max_shared_bytes_per_block;
    case 106: return device.max_blocks_per_multiprocessor;
    case 111: return device.reserved_shared_bytes_per_block;
    case 83: return since(30);  // managed memory
    case 89:
    case 90:
    case 95: return since(60);  // concurrent managed access, preemption, cooperative launches
    case 108: return since(80, hardware.caches.l2_bytes / 8 * 5);  // persisting L2 bytes
    case 109: return since(80, 134217728);                         // access policy window
    case 120:
    case 127: return since(90);                   // clusters, tensor maps
    case 126: return std::max(since(90, 4), 1U);  // memory synchronisation domains
    default: break;
  }
  const auto* constant = std::ranges::find(constants, attribute, &Constant::attribute);
  return constant != constants.end() ? constant->value : 0;
}

}  // namespace

std::optional<int> device_attribute(const DeviceProfile& device, int attribute, int ordinal) {
  if (attribute < 1 || attribute > last_attribute) return std::nullopt;
  return static_cast<int>(value_of(device, attribute, ordinal));
}

}  // namespace warpemu::isa
