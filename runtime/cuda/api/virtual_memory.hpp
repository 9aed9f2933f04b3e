// Addresses and memory that a program obtains apart, and joins by mapping.
#pragma once

#include "runtime/cuda/api/memory.hpp"

namespace warpemu::cuda {

enum class PhysicalHandle : std::uint64_t { none = 0 };

struct PhysicalProperties {
  AllocationType type;
  int handle_types;
  Location location;
  std::array<std::uint64_t, 2> hints;
};

#pragma GCC visibility push(default)
extern "C" {

Status cuMemGetAllocationGranularity(std::size_t* bytes, const PhysicalProperties* properties,
                                     int is_recommended) noexcept;
Status cuMemAddressReserve(DeviceAddress* address, std::size_t bytes, std::size_t alignment, DeviceAddress wish,
                           std::uint64_t flags) noexcept;
Status cuMemAddressFree(DeviceAddress address, std::size_t bytes) noexcept;
Status cuMemCreate(PhysicalHandle* memory, std::size_t bytes, const PhysicalProperties* properties,
                   std::uint64_t flags) noexcept;
Status cuMemRetainAllocationHandle(PhysicalHandle* memory, void* address) noexcept;
Status cuMemRelease(PhysicalHandle memory) noexcept;
Status cuMemGetAllocationPropertiesFromHandle(PhysicalProperties* properties, PhysicalHandle memory) noexcept;
Status cuMemMap(DeviceAddress address, std::size_t bytes, std::size_t offset, PhysicalHandle memory,
                std::uint64_t flags) noexcept;
Status cuMemUnmap(DeviceAddress address, std::size_t bytes) noexcept;
Status cuMemSetAccess(DeviceAddress address, std::size_t bytes, const Access* accesses, std::size_t count) noexcept;
Status cuMemGetAccess(std::uint64_t* flags, const Location* location, DeviceAddress address) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
