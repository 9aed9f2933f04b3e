// The part of the CUDA Driver API that libcuda.so.1 offers, declared here so that building needs no CUDA toolkit.
// Function names, numbers and the sizes of types are CUDA's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpemu::cuda {

enum class Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_device = 101,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  invalid_ptx = 218,
  file_not_found = 301,
  invalid_handle = 400,
  not_found = 500,
  illegal_address = 700,
  launch_timeout = 702,
  context_is_destroyed = 709,
  assertion = 710,
  illegal_instruction = 715,
  misaligned_address = 716,
  launch_failed = 719,
  not_supported = 801,
  unknown = 999,
};

using DeviceAddress = std::uint64_t;

// CUDA's opaque pointers. Ours are numbers that are never used twice, so a stale handle is always recognised.
enum class ContextHandle : std::uintptr_t { none = 0, primary = 1 };
enum class ModuleHandle : std::uintptr_t {};
enum class FunctionHandle : std::uintptr_t {};
enum class StreamHandle : std::uintptr_t { implicit = 0, legacy = 1, per_thread = 2 };

enum class DeviceAttribute : int {
  max_threads_per_block = 1,
  max_block_x = 2,
  max_block_y = 3,
  max_block_z = 4,
  max_grid_x = 5,
  max_grid_y = 6,
  max_grid_z = 7,
  max_shared_bytes_per_block = 8,
  warp_size = 10,
  clock_khz = 13,
  multiprocessors = 16,
  max_threads_per_multiprocessor = 39,
  compute_capability_major = 75,
  compute_capability_minor = 76,
  shared_bytes_per_multiprocessor = 81,
  registers_per_multiprocessor = 82,
  max_shared_bytes_per_block_opt_in = 97,
  max_blocks_per_multiprocessor = 106,
  reserved_shared_bytes_per_block = 111,
};

enum class FunctionAttribute : int { max_dynamic_shared_bytes = 8, preferred_shared_carveout = 9 };

/// The options that give something back. The others tune a GPU's compiler, and cannot change a result.
enum class JitOption : int { info_log = 3, info_log_bytes = 4, error_log = 5, error_log_bytes = 6 };

/// The keys in the `extra` list of `cuLaunchKernel`.
enum class LaunchKey : std::uintptr_t { end = 0, arguments = 1, argument_bytes = 2 };

#pragma GCC visibility push(default)
extern "C" {

Status cuGetErrorName(Status status, const char** name) noexcept;
Status cuGetErrorString(Status status, const char** description) noexcept;

Status cuInit(unsigned flags) noexcept;
Status cuDriverGetVersion(int* version) noexcept;
Status cuDeviceGetCount(int* count) noexcept;
Status cuDeviceGet(int* device, int ordinal) noexcept;
Status cuDeviceGetName(char* name, int capacity, int device) noexcept;
Status cuDeviceTotalMem_v2(std::size_t* bytes, int device) noexcept;
Status cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int device) noexcept;

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) noexcept;
Status cuDevicePrimaryCtxRelease_v2(int device) noexcept;
Status cuDevicePrimaryCtxReset_v2(int device) noexcept;
Status cuCtxSetCurrent(ContextHandle context) noexcept;
Status cuCtxGetCurrent(ContextHandle* context) noexcept;
Status cuCtxSynchronize() noexcept;

Status cuMemAlloc_v2(DeviceAddress* address, std::size_t bytes) noexcept;
Status cuMemFree_v2(DeviceAddress address) noexcept;
Status cuMemcpyHtoD_v2(DeviceAddress to, const void* from, std::size_t bytes) noexcept;
Status cuMemcpyDtoH_v2(void* to, DeviceAddress from, std::size_t bytes) noexcept;
Status cuMemcpyDtoD_v2(DeviceAddress to, DeviceAddress from, std::size_t bytes) noexcept;
Status cuMemsetD8_v2(DeviceAddress to, std::uint8_t value, std::size_t count) noexcept;
Status cuMemsetD16_v2(DeviceAddress to, std::uint16_t value, std::size_t count) noexcept;
Status cuMemsetD32_v2(DeviceAddress to, std::uint32_t value, std::size_t count) noexcept;

Status cuModuleLoad(ModuleHandle* module, const char* path) noexcept;
Status cuModuleLoadData(ModuleHandle* module, const void* image) noexcept;
Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned option_count, const JitOption* options,
                          void** values) noexcept;
Status cuModuleUnload(ModuleHandle module) noexcept;
Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) noexcept;
Status cuModuleGetGlobal_v2(DeviceAddress* address, std::size_t* bytes, ModuleHandle module, const char* name) noexcept;

Status cuFuncSetAttribute(FunctionHandle function, FunctionAttribute attribute, int value) noexcept;
Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** arguments,
                      void** extra) noexcept;
Status cuStreamSynchronize(StreamHandle stream) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
