// Finds a call of the device runtime under the names of either generation.
#include <algorithm>

#include "emulator/effects/device_runtime/call.hpp"

namespace warpemu::emulator {

std::optional<SystemCall> find_device_runtime_call(std::string_view name) {
  using device_runtime::Generation;
  constexpr std::string_view first_prefix = "cuda";
  constexpr std::string_view second_prefix = "__cudaCDP2";
  // A kernel has no per-thread default stream, so the calls with this suffix do the same as those without.
  constexpr std::string_view per_thread_suffix = "_ptsz";

  const Generation generation = name.starts_with(second_prefix) ? Generation::second : Generation::first;
  if (generation == Generation::first && !name.starts_with(first_prefix)) return std::nullopt;
  name.remove_prefix(generation == Generation::first ? first_prefix.size() : second_prefix.size());
  if (name.ends_with(per_thread_suffix)) name.remove_suffix(per_thread_suffix.size());

  for (const std::span<const SystemCall> calls : {device_runtime::launch_calls(), device_runtime::stream_calls(),
                                                  device_runtime::memory_calls(), device_runtime::query_calls()}) {
    const auto found = std::ranges::find(calls, name, &SystemCall::name);
    if (found == calls.end()) continue;
    SystemCall call = *found;
    call.detail = static_cast<std::uint64_t>(generation);
    return call;
  }
  return std::nullopt;
}

}  // namespace warpemu::emulator
