// Allocations, pools, and what can be asked about an address.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

enum class PointerAttribute : int {
  context = 1,
  memory_type = 2,
  device_pointer = 3,
  host_pointer = 4,
  synchronous_copies = 6,
  buffer_id = 7,
  is_managed = 8,
  device = 9,
  is_shareable = 10,
  range_start = 11,
  range_bytes = 12,
  is_mapped = 13,
  handle_types = 14,
  is_remotely_accessible = 15,
  access_flags = 16,
  pool = 17,
  mapping_bytes = 18,
  mapping_start = 19,
  block_id = 20,
  can_decompress = 21,
};

enum class Advice : int {
  set_read_mostly = 1,
  unset_read_mostly = 2,
  set_preferred_location = 3,
  unset_preferred_location = 4,
  set_accessed_by = 5,
  unset_accessed_by = 6,
};

enum class RangeAttribute : int {
  read_mostly = 1,
  preferred_device = 2,
  accessed_by = 3,
  last_prefetch_device = 4,
  preferred_location_type = 5,
  preferred_location_id = 6,
  last_prefetch_location_type = 7,
  last_prefetch_location_id = 8,
};

enum class PoolAttribute : int {
  follows_events = 1,
  is_opportunistic = 2,
  adds_dependencies = 3,
  release_threshold = 4,
  reserved_bytes = 5,
  most_reserved_bytes = 6,
  used_bytes = 7,
  most_used_bytes = 8,
};

enum class AllocationType : int { pinned = 1, managed = 2 };

struct PoolProperties {
  AllocationType type;
  int handle_types;
  Location location;
  void* security;
  std::size_t max_bytes;
  std::array<std::byte, 56> reserved;
};

struct Access {
  Location location;
  /// 0 for none, 1 to read, 3 to read and write.
  int flags;
};

#pragma GCC visibility push(default)
extern "C" {

Status cuMemGetInfo_v2(std::size_t* free_bytes, std::size_t* total_bytes) noexcept;
Status cuMemAlloc_v2(DeviceAddress* address, std::size_t bytes) noexcept;
Status cuMemAllocPitch_v2(DeviceAddress* address, std::size_t* pitch, std::size_t row_bytes, std::size_t rows,
                          unsigned element_bytes) noexcept;
Status cuMemAllocManaged(DeviceAddress* address, std::size_t bytes, unsigned flags) noexcept;
Status cuMemFree_v2(DeviceAddress address) noexcept;
Status cuMemAllocHost_v2(void** pointer, std::size_t bytes) noexcept;
Status cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned flags) noexcept;
Status cuMemFreeHost(void* pointer) noexcept;
Status cuMemHostRegister_v2(void* pointer, std::size_t bytes, unsigned flags) noexcept;
Status cuMemHostUnregister(void* pointer) noexcept;
Status cuMemHostGetDevicePointer_v2(DeviceAddress* address, void* pointer, unsigned flags) noexcept;
Status cuMemHostGetFlags(unsigned* flags, void* pointer) noexcept;

Status cuMemGetAddressRange_v2(DeviceAddress* start, std::size_t* bytes, DeviceAddress address) noexcept;
Status cuPointerGetAttribute(void* value, PointerAttribute attribute, DeviceAddress address) noexcept;
Status cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes, void** values,
                              DeviceAddress address) noexcept;
Status cuPointerSetAttribute(const void* value, PointerAttribute attribute, DeviceAddress address) noexcept;

Status cuMemPrefetchAsync(DeviceAddress address, std::size_t bytes, int device, StreamHandle stream) noexcept;
Status cuMemPrefetchAsync_v2(DeviceAddress address, std::size_t bytes, Location location, unsigned flags,
                             StreamHandle stream) noexcept;
Status cuMemAdvise(DeviceAddress address, std::size_t bytes, Advice advice, int device) noexcept;
Status cuMemAdvise_v2(DeviceAddress address, std::size_t bytes, Advice advice, Location location) noexcept;
Status cuMemRangeGetAttribute(void* value, std::size_t value_bytes, RangeAttribute attribute, DeviceAddress address,
                              std::size_t bytes) noexcept;
Status cuMemRangeGetAttributes(void** values, const std::size_t* value_bytes, const RangeAttribute* attributes,
                               std::size_t count, DeviceAddress address, std::size_t bytes) noexcept;
Status cuStreamAttachMemAsync(StreamHandle stream, DeviceAddress address, std::size_t bytes, unsigned flags) noexcept;

Status cuMemAllocAsync(DeviceAddress* address, std::size_t bytes, StreamHandle stream) noexcept;
Status cuMemAllocFromPoolAsync(DeviceAddress* address, std::size_t bytes, PoolHandle pool,
                               StreamHandle stream) noexcept;
Status cuMemFreeAsync(DeviceAddress address, StreamHandle stream) noexcept;
Status cuMemPoolCreate(PoolHandle* pool, const PoolProperties* properties) noexcept;
Status cuMemPoolDestroy(PoolHandle pool) noexcept;
Status cuMemPoolTrimTo(PoolHandle pool, std::size_t bytes) noexcept;
Status cuMemPoolGetAttribute(PoolHandle pool, PoolAttribute attribute, void* value) noexcept;
Status cuMemPoolSetAttribute(PoolHandle pool, PoolAttribute attribute, const void* value) noexcept;
Status cuMemPoolGetAccess(int* flags, PoolHandle pool, const Location* location) noexcept;
Status cuMemPoolSetAccess(PoolHandle pool, const Access* accesses, std::size_t count) noexcept;
Status cuDeviceGetDefaultMemPool(PoolHandle* pool, int device) noexcept;
Status cuDeviceGetMemPool(PoolHandle* pool, int device) noexcept;
Status cuDeviceSetMemPool(int device, PoolHandle pool) noexcept;
Status cuMemGetDefaultMemPool(PoolHandle* pool, const Location* location, AllocationType type) noexcept;
Status cuMemGetMemPool(PoolHandle* pool, const Location* location, AllocationType type) noexcept;
Status cuMemSetMemPool(const Location* location, AllocationType type, PoolHandle pool) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
