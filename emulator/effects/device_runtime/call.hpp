// What the calls of CUDA's device runtime have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"
#include "emulator/scheduler/scheduler.hpp"
#include "emulator/scheduler/task.hpp"

namespace warpemu::emulator::device_runtime {

/// Kepler's model, in which a kernel can wait for its children, or the current one. It is a call's detail.
enum class Generation : std::uint8_t { first, second };

/// CUDA's codes.
enum class Status : std::uint16_t {
  success = 0,
  invalid_value = 1,
  memory_allocation = 2,
  invalid_configuration = 9,
  invalid_pitch_value = 12,
  invalid_memcpy_direction = 21,
  launch_max_depth_exceeded = 65,
  sync_depth_exceeded = 68,
  launch_pending_count_exceeded = 69,
  invalid_device_function = 98,
  invalid_device = 101,
  unsupported_limit = 215,
  invalid_resource_handle = 400,
  /// Not CUDA's: the thread makes the call again later.
  try_again = 0xffff,
};

[[nodiscard]] inline Context& context_of(const Caller& caller) { return caller.call().context(); }
[[nodiscard]] inline Grid& grid_of(const Caller& caller) { return *context_of(caller).launch->grid; }
[[nodiscard]] inline Generation generation_of(const Caller& caller) {
  return static_cast<Generation>(caller.call().detail());
}

/// Keeps an error for the thread's next `cudaGetLastError`.
inline void remember(const Caller& caller, Status status) {
  if (status != Status::success)
    context_of(caller).warp->last_errors[caller.lane()] = static_cast<std::uint16_t>(status);
}

/// Makes an effect of a call that returns a status.
template <Status (*Function)(Caller&)>
void with_status(Invocation& call) {
  for (const unsigned lane : call.each_lane()) {
    Caller caller(call, lane);
    const Status status = Function(caller);
    // The lanes after it would fare no better.
    if (status == Status::try_again) return call.retry(call.lanes() & (all_lanes << lane));
    remember(caller, status);
    caller.give(static_cast<std::uint64_t>(status));
  }
}

/// Queues work in the stream that a kernel's handle names.
[[nodiscard]] Status enqueue(const Caller& caller, std::uint64_t stream, Work work, std::span<const Ticket> after = {});

/// The kernel of the caller's module that has this address.
[[nodiscard]] std::optional<std::uint32_t> kernel_at(const Caller& caller, std::uint64_t address);

// Names are without `cuda` or `__cudaCDP2`.
[[nodiscard]] std::span<const SystemCall> launch_calls();
[[nodiscard]] std::span<const SystemCall> stream_calls();
[[nodiscard]] std::span<const SystemCall> memory_calls();
[[nodiscard]] std::span<const SystemCall> query_calls();

}  // namespace warpemu::emulator::device_runtime
