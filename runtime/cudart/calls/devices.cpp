// Choosing, configuring and resetting devices, and access between them.
#include "runtime/cuda/api/devices.hpp"

#include <bit>
#include <span>

#include "runtime/cudart/calls/devices.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {
namespace {

constexpr unsigned scheduling_flags = 0x07;
/// Always set in a primary context: with unified addressing, all pinned memory is mapped.
constexpr unsigned maps_host_memory = 0x08;
constexpr unsigned known_flags = 0xff;

Status get_device(int* device) {
  given(device) = current_device();
  return Status::success;
}

Status set_device(int device) { return cuCtxSetCurrent(primary_context(device)); }

Status set_valid_devices(const int* devices, int count) {
  require(count >= 0 && (count == 0 || devices));
  for (const int device : std::span(devices, count)) require_device(device);
  prefer_device(count > 0 ? devices[0] : 0);
  return Status::success;
}

/// All devices are alike, so the first is as close to the wish as any.
Status choose_device(int* device, const void* wish) {
  require(wish != nullptr);
  given(device) = 0;
  return Status::success;
}

void configure(int device, unsigned flags) {
  require(flags <= known_flags && std::popcount(flags & scheduling_flags) <= 1);
  check(cuDevicePrimaryCtxSetFlags_v2(device, flags & ~maps_host_memory));
}

Status init_device(int device, unsigned flags, unsigned flags_are_valid) {
  require(flags_are_valid <= 1);
  if (flags_are_valid) configure(device, flags);
  std::ignore = primary_context(device);
  return Status::success;
}

Status set_flags(unsigned flags) {
  configure(current_device(), flags);
  require_context();
  return Status::success;
}

Status get_flags(unsigned* flags) {
  if (cuCtxGetFlags(&given(flags)) == Status::success) return Status::success;
  int is_active = 0;
  check(cuDevicePrimaryCtxGetState(current_device(), flags, &is_active));
  *flags |= maps_host_memory;
  return Status::success;
}

Status enable_peer(int peer, unsigned flags) { return cuCtxEnablePeerAccess(primary_context(peer), flags); }
Status disable_peer(int peer) { return cuCtxDisablePeerAccess(primary_context(peer)); }

}  // namespace

Status reset_device() { return cuDevicePrimaryCtxReset_v2(current_device()); }

EXPORT_WITHOUT_CONTEXT(cudaGetDeviceCount, cuDeviceGetCount);
EXPORT_WITHOUT_CONTEXT(cudaGetDevice, get_device);
EXPORT_WITHOUT_CONTEXT(cudaSetDevice, set_device);
EXPORT_WITHOUT_CONTEXT(cudaSetValidDevices, set_valid_devices);
EXPORT_WITHOUT_CONTEXT(cudaChooseDevice, choose_device);
EXPORT_WITHOUT_CONTEXT(cudaInitDevice, init_device);
EXPORT_WITHOUT_CONTEXT(cudaSetDeviceFlags, set_flags);
EXPORT_WITHOUT_CONTEXT(cudaGetDeviceFlags, get_flags);
EXPORT_WITHOUT_CONTEXT(cudaDeviceReset, reset_device);
EXPORT(cudaDeviceSynchronize, cuCtxSynchronize);

EXPORT_WITHOUT_CONTEXT(cudaDeviceGetAttribute, cuDeviceGetAttribute);
EXPORT_WITHOUT_CONTEXT(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId);
EXPORT_WITHOUT_CONTEXT(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId);
EXPORT(cudaDeviceGetLimit, cuCtxGetLimit);
EXPORT(cudaDeviceSetLimit, cuCtxSetLimit);
EXPORT(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig);
EXPORT(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig);
EXPORT(cudaDeviceGetSharedMemConfig, cuCtxGetSharedMemConfig);
EXPORT(cudaDeviceSetSharedMemConfig, cuCtxSetSharedMemConfig);
EXPORT(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange);
EXPORT(cudaCtxResetPersistingL2Cache, cuCtxResetPersistingL2Cache);
EXPORT(cudaProfilerStart, cuProfilerStart);
EXPORT(cudaProfilerStop, cuProfilerStop);

EXPORT_WITHOUT_CONTEXT(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer);
EXPORT_WITHOUT_CONTEXT(cudaDeviceGetP2PAttribute, cuDeviceGetP2PAttribute);
EXPORT(cudaDeviceEnablePeerAccess, enable_peer);
EXPORT(cudaDeviceDisablePeerAccess, disable_peer);

}  // namespace warpemu::cudart
