// Kernels: their attributes, their occupancy and their launches.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

enum class FunctionAttribute : int {
  max_threads_per_block = 0,
  shared_bytes = 1,
  constant_bytes = 2,
  local_bytes = 3,
  registers = 4,
  ptx_architecture = 5,
  binary_architecture = 6,
  caches_global_loads = 7,
  max_dynamic_shared_bytes = 8,
  preferred_shared_carveout = 9,
  needs_cluster_size = 10,
  cluster_width = 11,
  cluster_height = 12,
  cluster_depth = 13,
  allows_large_clusters = 14,
  cluster_scheduling = 15,
};

/// The keys in the `extra` list of a launch.
enum class LaunchKey : std::uintptr_t { end = 0, arguments = 1, argument_bytes = 2 };

/// Also the attributes of streams and of kernel nodes.
enum class LaunchAttributeId : int {
  ignore = 0,
  access_policy_window = 1,
  cooperative = 2,
  synchronization_policy = 3,
  cluster = 4,
  cluster_scheduling = 5,
  programmatic_serialization = 6,
  programmatic_event = 7,
  priority = 8,
  sync_domain_map = 9,
  sync_domain = 10,
  preferred_cluster = 11,
  completion_event = 12,
  device_updatable = 13,
  preferred_shared_carveout = 14,
  link_aware_scheduling = 16,
};

union LaunchAttributeValue {
  std::array<std::byte, 64> bytes;
  int number;
  Dimensions dimensions;
  EventHandle event;
};

struct LaunchAttribute {
  LaunchAttributeId id;
  LaunchAttributeValue value;
};

struct LaunchConfig {
  Dimensions grid;
  Dimensions block;
  unsigned shared_bytes;
  StreamHandle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

using SharedBytesOfBlock = std::size_t (*)(int threads);

#pragma GCC visibility push(default)
extern "C" {

Status cuFuncGetAttribute(int* value, FunctionAttribute attribute, FunctionHandle function) noexcept;
Status cuFuncSetAttribute(FunctionHandle function, FunctionAttribute attribute, int value) noexcept;
Status cuFuncSetCacheConfig(FunctionHandle function, int preference) noexcept;
Status cuFuncSetSharedMemConfig(FunctionHandle function, int bank_size) noexcept;
Status cuFuncGetModule(ModuleHandle* module, FunctionHandle function) noexcept;
Status cuFuncGetName(const char** name, FunctionHandle function) noexcept;
Status cuFuncGetParamInfo(FunctionHandle function, std::size_t index, std::size_t* offset, std::size_t* bytes) noexcept;
Status cuFuncIsLoaded(int* is_loaded, FunctionHandle function) noexcept;
Status cuFuncLoad(FunctionHandle function) noexcept;

Status cuKernelGetFunction(FunctionHandle* function, FunctionHandle kernel) noexcept;
Status cuKernelGetLibrary(LibraryHandle* library, FunctionHandle kernel) noexcept;
Status cuKernelGetName(const char** name, FunctionHandle kernel) noexcept;
Status cuKernelGetParamInfo(FunctionHandle kernel, std::size_t index, std::size_t* offset, std::size_t* bytes) noexcept;
Status cuKernelGetAttribute(int* value, FunctionAttribute attribute, FunctionHandle kernel, int device) noexcept;
Status cuKernelSetAttribute(FunctionAttribute attribute, int value, FunctionHandle kernel, int device) noexcept;
Status cuKernelSetCacheConfig(FunctionHandle kernel, int preference, int device) noexcept;

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, FunctionHandle function, int threads,
                                                   std::size_t shared_bytes) noexcept;
Status cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, FunctionHandle function, int threads,
                                                            std::size_t shared_bytes, unsigned flags) noexcept;
Status cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, FunctionHandle function,
                                        SharedBytesOfBlock shared_bytes_of, std::size_t shared_bytes,
                                        int most_threads) noexcept;
Status cuOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, FunctionHandle function,
                                                 SharedBytesOfBlock shared_bytes_of, std::size_t shared_bytes,
                                                 int most_threads, unsigned flags) noexcept;
Status cuOccupancyAvailableDynamicSMemPerBlock(std::size_t* shared_bytes, FunctionHandle function, int blocks,
                                               int threads) noexcept;
Status cuOccupancyMaxPotentialClusterSize(int* blocks, FunctionHandle function, const LaunchConfig* config) noexcept;
Status cuOccupancyMaxActiveClusters(int* clusters, FunctionHandle function, const LaunchConfig* config) noexcept;

Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** arguments,
                      void** extra) noexcept;
Status cuLaunchCooperativeKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 StreamHandle stream, void** arguments) noexcept;
Status cuLaunchKernelEx(const LaunchConfig* config, FunctionHandle function, void** arguments, void** extra) noexcept;

// The launches of CUDA 3, whose shape and arguments are kept with the function.
Status cuFuncSetBlockShape(FunctionHandle function, int x, int y, int z) noexcept;
Status cuFuncSetSharedSize(FunctionHandle function, unsigned bytes) noexcept;
Status cuParamSetSize(FunctionHandle function, unsigned bytes) noexcept;
Status cuParamSeti(FunctionHandle function, int offset, unsigned value) noexcept;
Status cuParamSetf(FunctionHandle function, int offset, float value) noexcept;
Status cuParamSetv(FunctionHandle function, int offset, const void* value, unsigned bytes) noexcept;
Status cuLaunch(FunctionHandle function) noexcept;
Status cuLaunchGrid(FunctionHandle function, int width, int height) noexcept;
Status cuLaunchGridAsync(FunctionHandle function, int width, int height, StreamHandle stream) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
