// Devices and contexts.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

enum class Limit : int {
  stack_bytes = 0,
  printf_bytes = 1,
  heap_bytes = 2,
  sync_depth = 3,
  pending_launches = 4,
  l2_fetch_bytes = 5,
  persisting_l2_bytes = 6,
  shared_bytes = 7,
  graphics_mode = 8,
  graphics_fallback = 9,
};

using Uuid = std::array<std::uint8_t, 16>;

#pragma GCC visibility push(default)
extern "C" {

Status cuInit(unsigned flags) noexcept;
Status cuDriverGetVersion(int* version) noexcept;
Status cuProfilerStart() noexcept;
Status cuProfilerStop() noexcept;

Status cuDeviceGetCount(int* count) noexcept;
Status cuDeviceGet(int* device, int ordinal) noexcept;
Status cuDeviceGetName(char* name, int capacity, int device) noexcept;
Status cuDeviceGetUuid_v2(Uuid* uuid, int device) noexcept;
Status cuDeviceGetPCIBusId(char* id, int capacity, int device) noexcept;
Status cuDeviceGetByPCIBusId(int* device, const char* id) noexcept;
Status cuDeviceTotalMem_v2(std::size_t* bytes, int device) noexcept;
Status cuDeviceGetAttribute(int* value, int attribute, int device) noexcept;
Status cuDeviceGetProperties(std::array<int, 14>* properties, int device) noexcept;
Status cuDeviceComputeCapability(int* major, int* minor, int device) noexcept;
Status cuDeviceCanAccessPeer(int* can, int device, int peer) noexcept;
Status cuDeviceGetP2PAttribute(int* value, int attribute, int device, int peer) noexcept;

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) noexcept;
Status cuDevicePrimaryCtxRelease_v2(int device) noexcept;
Status cuDevicePrimaryCtxReset_v2(int device) noexcept;
Status cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) noexcept;
Status cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) noexcept;

Status cuCtxCreate_v2(ContextHandle* context, unsigned flags, int device) noexcept;
Status cuCtxCreate_v3(ContextHandle* context, const void* affinities, int affinity_count, unsigned flags,
                      int device) noexcept;
Status cuCtxCreate_v4(ContextHandle* context, const void* parameters, unsigned flags, int device) noexcept;
Status cuCtxDestroy_v2(ContextHandle context) noexcept;
Status cuCtxAttach(ContextHandle* context, unsigned flags) noexcept;
Status cuCtxDetach(ContextHandle context) noexcept;
Status cuCtxPushCurrent_v2(ContextHandle context) noexcept;
Status cuCtxPopCurrent_v2(ContextHandle* context) noexcept;
Status cuCtxSetCurrent(ContextHandle context) noexcept;
Status cuCtxGetCurrent(ContextHandle* context) noexcept;
Status cuCtxGetDevice(int* device) noexcept;
Status cuCtxGetDevice_v2(int* device, ContextHandle context) noexcept;
Status cuCtxGetFlags(unsigned* flags) noexcept;
Status cuCtxSetFlags(unsigned flags) noexcept;
Status cuCtxGetId(ContextHandle context, std::uint64_t* id) noexcept;
Status cuCtxGetApiVersion(ContextHandle context, unsigned* version) noexcept;
Status cuCtxSynchronize() noexcept;
Status cuCtxSynchronize_v2(ContextHandle context) noexcept;
Status cuCtxGetLimit(std::size_t* value, Limit limit) noexcept;
Status cuCtxSetLimit(Limit limit, std::size_t value) noexcept;
Status cuCtxGetCacheConfig(int* preference) noexcept;
Status cuCtxSetCacheConfig(int preference) noexcept;
Status cuCtxGetSharedMemConfig(int* bank_size) noexcept;
Status cuCtxSetSharedMemConfig(int bank_size) noexcept;
Status cuCtxGetStreamPriorityRange(int* least, int* greatest) noexcept;
Status cuCtxResetPersistingL2Cache() noexcept;
Status cuCtxEnablePeerAccess(ContextHandle peer, unsigned flags) noexcept;
Status cuCtxDisablePeerAccess(ContextHandle peer) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
