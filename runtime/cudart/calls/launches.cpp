// Launches, by a call and by <<<...>>>.
#include "runtime/cudart/calls/launches.hpp"

#include <memory>

#include "runtime/cudart/calls/devices.hpp"
#include "runtime/cudart/exports.hpp"
#include "runtime/cudart/version.hpp"

namespace warpemu::cudart {
namespace {

bool fits_device(const Dimensions& grid, const Dimensions& block) {
  constexpr int max_threads = 1, max_block_x = 2, max_grid_x = 5;
  const auto fits = [device = current_device()](std::int64_t size, int limit) {
    return size >= 1 && size <= device_attribute(limit, device);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (!fits(grid[axis], max_grid_x + axis) || !fits(block[axis], max_block_x + axis)) return false;
  }
  return fits(std::int64_t{block[0]} * block[1] * block[2], max_threads);
}

Status start(const LaunchShape& shape, FunctionHandle kernel, void** arguments) {
  const LaunchConfig config = shape.for_driver();
  const Status status = cuLaunchKernelEx(&config, kernel, arguments, nullptr);
  // CUDA 12 has an error of its own for a grid or a block that no kernel could have.
  if (status == Status::invalid_value && major_version() == 12 && !fits_device(shape.grid, shape.block)) {
    return error::invalid_configuration;
  }
  return status;
}

Status launch(FunctionHandle kernel, Dimensions grid, Dimensions block, void** arguments, std::size_t shared_bytes,
              StreamHandle stream) {
  return start({grid, block, shared_bytes, stream}, kernel, arguments);
}

Status launch_cooperative(FunctionHandle kernel, Dimensions grid, Dimensions block, void** arguments,
                          std::size_t shared_bytes, StreamHandle stream) {
  LaunchAttribute cooperative{LaunchAttributeId::cooperative};
  cooperative.value.number = 1;
  return start({grid, block, shared_bytes, stream, &cooperative, 1}, kernel, arguments);
}

Status launch_extended(const LaunchShape* wanted, FunctionHandle kernel, void** arguments, DefaultStream stream) {
  LaunchShape shape = given(wanted);
  shape.stream = stream.resolve(shape.stream);
  return start(shape, kernel, arguments);
}

/// The shapes between <<< and >>> that wait for their launch. They nest, since an argument can launch too. A plain
/// pointer, as a container would be destroyed before the static destructors that may still launch.
struct Pushed {
  LaunchShape shape;
  Pushed* below;
};
constinit thread_local Pushed* top = nullptr;

}  // namespace

EXPORTED unsigned __cudaPushCallConfiguration(Dimensions grid, Dimensions block, std::size_t shared_bytes,
                                              StreamHandle stream) noexcept {
  top = new Pushed{{grid, block, shared_bytes, stream}, top};
  return 0;
}

EXPORTED Status __cudaPopCallConfiguration(Dimensions* grid, Dimensions* block, std::size_t* shared_bytes,
                                           StreamHandle* stream) noexcept {
  if (!top) return remember(error::missing_configuration);
  const std::unique_ptr<Pushed> popped(top);
  top = popped->below;
  *grid = popped->shape.grid;
  *block = popped->shape.block;
  *shared_bytes = popped->shape.shared_bytes;
  *stream = popped->shape.stream;
  return Status::success;
}

/// The program keeps the handle for ever and ignores a failure, so the kernel is only looked up when it is launched.
EXPORTED Status __cudaGetKernel(const void** handle, const void* address) noexcept {
  *handle = address;
  return Status::success;
}

EXPORT_STREAMED(__cudaLaunchKernel, launch);
EXPORT_STREAMED(cudaLaunchKernel, launch);
EXPORT_STREAMED(cudaLaunchCooperativeKernel, launch_cooperative);
EXPORT_STREAMED(cudaLaunchKernelExC, launch_extended);

}  // namespace warpemu::cudart
