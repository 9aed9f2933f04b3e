// What a kernel can ask about its errors and its device.
#include <array>
#include <utility>

#include "emulator/effects/device_runtime/call.hpp"

namespace warpemu::emulator::device_runtime {
namespace {

std::uint16_t& last_error(const Caller& caller) { return context_of(caller).warp->last_errors[caller.lane()]; }

void get_last_error(Caller& caller) { caller.give(std::exchange(last_error(caller), 0)); }
void peek_at_last_error(Caller& caller) { caller.give(last_error(caller)); }

Status get_device(Caller& caller) {
  caller.store(caller.next_doubleword(), std::uint32_t{context_of(caller).launch->device});
  return Status::success;
}

Status get_device_count(Caller& caller) {
  caller.store(caller.next_doubleword(), std::uint32_t{context_of(caller).environment().settings().device_count});
  return Status::success;
}

constexpr auto calls = std::to_array<SystemCall>({
    {"GetLastError", for_each_caller<get_last_error>, 0, 1},
    {"PeekAtLastError", for_each_caller<peek_at_last_error>, 0, 1},
    {"GetDevice", with_status<get_device>, 2, 1},
    {"GetDeviceCount", with_status<get_device_count>, 2, 1},
});

}  // namespace

std::span<const SystemCall> query_calls() { return calls; }

}  // namespace warpemu::emulator::device_runtime
