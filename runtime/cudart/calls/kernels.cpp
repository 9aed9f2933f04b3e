// The handles, attributes and occupancy of kernels.
#include "runtime/cudart/calls/launches.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {
namespace {

/// `cudaFuncAttributes`.
struct KernelAttributes {
  std::size_t shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int max_threads_per_block;
  int registers;
  int ptx_architecture;
  int binary_architecture;
  int caches_global_loads;
  int max_dynamic_shared_bytes;
  int preferred_shared_carveout;
  int needs_cluster_size;
  std::array<int, 3> cluster;
  int cluster_scheduling;
  int allows_large_clusters;
  std::array<int, 16> reserved;
};

/// Under `warpemu record` the driver is NVIDIA's, whose `cuFunc` calls are not promised to take a library's kernel.
FunctionHandle function_of(FunctionHandle kernel) {
  FunctionHandle function{};
  return cuKernelGetFunction(&function, kernel) == Status::success ? function : kernel;
}

template <auto Set>
Status set_on_function(FunctionHandle kernel, int value) {
  return Set(function_of(kernel), value);
}

Status get_name(const char** name, FunctionHandle kernel) { return cuFuncGetName(name, function_of(kernel)); }

Status get_parameter(FunctionHandle kernel, std::size_t index, std::size_t* offset, std::size_t* bytes) {
  return cuFuncGetParamInfo(function_of(kernel), index, offset, bytes);
}

/// It goes to the kernel, where there is one, and so outlasts a reset.
Status set_attribute(FunctionHandle kernel, FunctionAttribute attribute, int value) {
  if (function_of(kernel) == kernel) return cuFuncSetAttribute(kernel, attribute, value);
  return cuKernelSetAttribute(attribute, value, kernel, current_device());
}

Status get_attributes(KernelAttributes* attributes, FunctionHandle kernel) {
  using enum FunctionAttribute;
  const auto get = [function = function_of(kernel)](FunctionAttribute attribute) {
    int value = 0;
    check(cuFuncGetAttribute(&value, attribute, function));
    return value;
  };
  given(attributes) = {
      .shared_bytes = static_cast<std::size_t>(get(shared_bytes)),
      .constant_bytes = static_cast<std::size_t>(get(constant_bytes)),
      .local_bytes = static_cast<std::size_t>(get(local_bytes)),
      .max_threads_per_block = get(max_threads_per_block),
      .registers = get(registers),
      .ptx_architecture = get(ptx_architecture),
      .binary_architecture = get(binary_architecture),
      .caches_global_loads = get(caches_global_loads),
      .max_dynamic_shared_bytes = get(max_dynamic_shared_bytes),
      .preferred_shared_carveout = get(preferred_shared_carveout),
      .needs_cluster_size = get(needs_cluster_size),
      .cluster = {get(cluster_width), get(cluster_height), get(cluster_depth)},
      .cluster_scheduling = get(cluster_scheduling),
      .allows_large_clusters = get(allows_large_clusters),
  };
  return Status::success;
}

Status set_attribute_on_device(FunctionHandle kernel, FunctionAttribute attribute, int value, int device) {
  return cuKernelSetAttribute(attribute, value, kernel, device);
}

Status get_kernel(FunctionHandle* handle, FunctionHandle kernel) {
  LibraryHandle library{};
  require(cuKernelGetLibrary(&library, kernel) == Status::success, error::invalid_device_function);
  given(handle) = kernel;
  return Status::success;
}

template <auto Query>
Status cluster_occupancy(int* answer, FunctionHandle kernel, const LaunchShape* shape) {
  const LaunchConfig config = given(shape).for_driver();
  return Query(answer, kernel, &config);
}

}  // namespace

EXPORT(cudaGetKernel, get_kernel);
EXPORT(cudaGetFuncBySymbol, cuKernelGetFunction);
EXPORT(cudaFuncGetName, get_name);
EXPORT(cudaFuncGetParamInfo, get_parameter);
EXPORT(cudaFuncGetAttributes, get_attributes);
EXPORT(cudaFuncSetAttribute, set_attribute);
EXPORT(cudaKernelSetAttributeForDevice, set_attribute_on_device);
EXPORT(cudaFuncSetCacheConfig, set_on_function<cuFuncSetCacheConfig>);
EXPORT(cudaFuncSetSharedMemConfig, set_on_function<cuFuncSetSharedMemConfig>);

EXPORT(cudaOccupancyMaxActiveBlocksPerMultiprocessor, cuOccupancyMaxActiveBlocksPerMultiprocessor);
EXPORT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
EXPORT(cudaOccupancyAvailableDynamicSMemPerBlock, cuOccupancyAvailableDynamicSMemPerBlock);
EXPORT(cudaOccupancyMaxPotentialClusterSize, cluster_occupancy<cuOccupancyMaxPotentialClusterSize>);
EXPORT(cudaOccupancyMaxActiveClusters, cluster_occupancy<cuOccupancyMaxActiveClusters>);

}  // namespace warpemu::cudart
