// The calls that start the driver, describe the device and manage its context.
#include <string>

#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

constexpr int driver_version = 13000;
constexpr unsigned threads_per_warp = 32;

unsigned attribute_of(const isa::DeviceProfile& device, DeviceAttribute attribute) {
  using enum DeviceAttribute;
  switch (attribute) {
    case max_threads_per_block: return device.max_threads_per_block;
    case max_block_x: return device.max_block[0];
    case max_block_y: return device.max_block[1];
    case max_block_z: return device.max_block[2];
    case max_grid_x: return device.max_grid[0];
    case max_grid_y: return device.max_grid[1];
    case max_grid_z: return device.max_grid[2];
    case max_shared_bytes_per_block: return default_shared_limit;
    case warp_size: return threads_per_warp;
    case clock_khz: return device.clock_mhz * 1000;
    case multiprocessors: return device.multiprocessors;
    case max_threads_per_multiprocessor: return device.max_warps_per_multiprocessor * threads_per_warp;
    case compute_capability_major: return device.architecture / 10;
    case compute_capability_minor: return device.architecture % 10;
    case shared_bytes_per_multiprocessor: return device.shared_bytes_per_multiprocessor;
    case registers_per_multiprocessor: return device.registers_per_multiprocessor;
    case max_shared_bytes_per_block_opt_in: return device.max_shared_bytes_per_block;
    case max_blocks_per_multiprocessor: return device.max_blocks_per_multiprocessor;
    case reserved_shared_bytes_per_block: return device.reserved_shared_bytes_per_block;
  }
  refuse_loudly(Status::not_supported,
                "device attribute " + std::to_string(static_cast<int>(attribute)) + " is not supported");
}

template <class T>
void give(T* result, T value) {
  require(result != nullptr);
  *result = value;
}

}  // namespace

Status cuInit(unsigned flags) noexcept {
  return guarded([&] {
    require(flags == 0);
    Driver::initialize();
  });
}

Status cuDriverGetVersion(int* version) noexcept {
  return guarded([&] { give(version, driver_version); });
}

Status cuDeviceGetCount(int* count) noexcept {
  return with_device(0, [&](Driver&) { give(count, 1); });
}

Status cuDeviceGet(int* device, int ordinal) noexcept {
  return with_device(ordinal, [&](Driver&) { give(device, ordinal); });
}

Status cuDeviceGetName(char* name, int capacity, int device) noexcept {
  return with_device(device, [&](Driver& driver) {
    require(name != nullptr && capacity > 0);
    name[driver.profile().product.copy(name, capacity - 1)] = '\0';
  });
}

Status cuDeviceTotalMem_v2(std::size_t* bytes, int device) noexcept {
  return with_device(device, [&](Driver& driver) { give<std::size_t>(bytes, driver.profile().memory_bytes); });
}

Status cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int device) noexcept {
  return with_device(device,
                     [&](Driver& driver) { give(value, static_cast<int>(attribute_of(driver.profile(), attribute))); });
}

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) noexcept {
  return with_device(device, [&](Driver& driver) {
    give(context, ContextHandle::primary);
    driver.retain_context();
  });
}

Status cuDevicePrimaryCtxRelease_v2(int device) noexcept {
  return with_device(device, [](Driver& driver) { driver.release_context(); });
}

Status cuDevicePrimaryCtxReset_v2(int device) noexcept {
  return with_device(device, [](Driver& driver) { driver.reset_context(); });
}

Status cuCtxSetCurrent(ContextHandle context) noexcept {
  return with_device(0, [&](Driver&) { Driver::set_current(context); });
}

Status cuCtxGetCurrent(ContextHandle* context) noexcept {
  return with_device(0, [&](Driver&) { give(context, Driver::current()); });
}

Status cuCtxSynchronize() noexcept {
  return with_context([](Context& context) { context.device().synchronize(); });
}

}  // namespace warpemu::cuda
