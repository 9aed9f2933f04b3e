// What a kernel can ask about its errors, its device and other kernels.
#include <algorithm>
#include <array>
#include <utility>

#include "emulator/effects/device_runtime/call.hpp"
#include "emulator/footprint.hpp"
#include "emulator/model/occupancy.hpp"
#include "isa/cuda_errors.hpp"
#include "isa/device_attributes.hpp"

namespace warpemu::emulator::device_runtime {
namespace {

constexpr std::uint32_t runtime_version = 13000;
constexpr std::uint32_t no_cache_preference = 0;
constexpr std::uint32_t four_byte_banks = 1;
constexpr std::uint32_t occupancy_flags = 1;
/// What a block can have unless the host raises its kernel's limit.
constexpr std::uint32_t default_shared_bytes = 48 * 1024;

/// Of CUDA's `cudaLimit`, those that mean something here.
enum class Limit : std::uint8_t { stack_bytes = 0, heap_bytes = 2, sync_depth = 3, pending_launches = 4 };

/// The start of `cudaFuncAttributes`, which has this size or more in every version of CUDA since 9.
struct FunctionAttributes {
  std::uint64_t shared_bytes;
  std::uint64_t constant_bytes;
  std::uint64_t local_bytes;
  std::uint32_t max_threads_per_block;
  std::uint32_t registers;
  std::uint32_t ptx_architecture;
  std::uint32_t binary_architecture;
  std::uint32_t caches_global_loads;
  std::uint32_t max_dynamic_shared_bytes;
  std::int32_t preferred_carveout = -1;
  std::uint32_t needs_cluster_shape = 0;
};

Environment& environment_of(const Caller& caller) { return context_of(caller).environment(); }

template <class T>
Status answer(const Caller& caller, std::uint64_t out, const T& value) {
  if (out == 0) return Status::invalid_value;
  caller.store(out, value);
  return Status::success;
}

std::uint16_t& last_error(const Caller& caller) { return context_of(caller).warp->last_errors[caller.lane()]; }

void get_last_error(Caller& caller) { caller.give(std::exchange(last_error(caller), 0)); }
void peek_at_last_error(Caller& caller) { caller.give(last_error(caller)); }

template <const char* isa::CudaError::* Text>
void get_error_text(Caller& caller) {
  caller.give(
      environment_of(caller).address_of_text(isa::find_runtime_error(static_cast<int>(caller.next_word())).*Text));
}

template <std::uint32_t Value>
Status get_constant(Caller& caller) {
  return answer(caller, caller.next_doubleword(), Value);
}

Status get_device(Caller& caller) {
  return answer(caller, caller.next_doubleword(), std::uint32_t{context_of(caller).launch->device});
}

Status get_device_count(Caller& caller) {
  return answer(caller, caller.next_doubleword(), std::uint32_t{environment_of(caller).settings().device_count});
}

Status get_device_attribute(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const auto attribute = static_cast<int>(caller.next_word());
  const std::uint32_t ordinal = caller.next_word();
  const Settings& settings = environment_of(caller).settings();
  if (ordinal >= settings.device_count) return Status::invalid_device;
  const std::optional<int> value = isa::device_attribute(*settings.device, attribute, static_cast<int>(ordinal));
  return value ? answer(caller, out, *value) : Status::invalid_value;
}

Status get_limit(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const std::uint32_t asked = caller.next_word();
  if (asked == static_cast<std::uint32_t>(Limit::sync_depth) && generation_of(caller) == Generation::second)
    return Status::unsupported_limit;
  const Limits& limits = environment_of(caller).settings().limits;
  const std::array<std::pair<Limit, std::uint64_t>, 4> values{{{Limit::stack_bytes, max_stack_bytes},
                                                               {Limit::heap_bytes, limits.heap_bytes},
                                                               {Limit::sync_depth, limits.sync_depth},
                                                               {Limit::pending_launches, limits.pending_launches}}};
  for (const auto& [limit, value] : values) {
    if (static_cast<std::uint32_t>(limit) == asked) return answer(caller, out, value);
  }
  return Status::unsupported_limit;
}

/// Null when the argument is no kernel's address.
const Executable* next_kernel(Caller& caller) {
  const std::optional<std::uint32_t> kernel = kernel_at(caller, caller.next_doubleword());
  return kernel ? &context_of(caller).launch->module->executable(*kernel) : nullptr;
}

Status get_function_attributes(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const Executable* kernel = next_kernel(caller);
  if (kernel == nullptr) return Status::invalid_device_function;
  const isa::DeviceProfile& device = environment_of(caller).device();
  const Footprint needs = footprint_of(*kernel, device);
  const std::uint32_t shared_left = default_shared_bytes - std::min(needs.shared_bytes, default_shared_bytes);
  return answer(caller, out,
                FunctionAttributes{needs.shared_bytes, needs.constant_bytes, needs.local_bytes,
                                   needs.max_threads_per_block, needs.registers,
                                   kernel->image->module().header.architecture, device.architecture, 0, shared_left});
}

template <bool HasFlags>
Status get_occupancy(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const Executable* kernel = next_kernel(caller);
  const std::uint32_t threads = caller.next_word();
  const std::uint64_t dynamic_bytes = caller.next_doubleword();
  if (kernel == nullptr) return Status::invalid_device_function;
  if (static_cast<int>(threads) <= 0 || (HasFlags && caller.next_word() > occupancy_flags))
    return Status::invalid_value;
  const isa::DeviceProfile& device = environment_of(caller).device();
  if (threads > footprint_of(*kernel, device).max_threads_per_block) return answer(caller, out, 0U);
  return answer(caller, out, promised_blocks(needs_of(*kernel, threads, dynamic_bytes, device), device));
}

constexpr auto calls = std::to_array<SystemCall>({
    {"GetLastError", for_each_caller<get_last_error>, 0, 1},
    {"PeekAtLastError", for_each_caller<peek_at_last_error>, 0, 1},
    {"GetErrorName", for_each_caller<get_error_text<&isa::CudaError::name>>, 1, 2},
    {"GetErrorString", for_each_caller<get_error_text<&isa::CudaError::description>>, 1, 2},
    {"RuntimeGetVersion", with_status<get_constant<runtime_version>>, 2, 1},
    {"GetDevice", with_status<get_device>, 2, 1},
    {"GetDeviceCount", with_status<get_device_count>, 2, 1},
    {"DeviceGetAttribute", with_status<get_device_attribute>, 4, 1},
    {"DeviceGetLimit", with_status<get_limit>, 3, 1},
    {"DeviceGetCacheConfig", with_status<get_constant<no_cache_preference>>, 2, 1},
    {"DeviceGetSharedMemConfig", with_status<get_constant<four_byte_banks>>, 2, 1},
    {"FuncGetAttributes", with_status<get_function_attributes>, 4, 1},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", with_status<get_occupancy<false>>, 7, 1},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", with_status<get_occupancy<true>>, 8, 1},
});

}  // namespace

std::span<const SystemCall> query_calls() { return calls; }

}  // namespace warpemu::emulator::device_runtime
