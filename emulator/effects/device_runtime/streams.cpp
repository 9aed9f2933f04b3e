// The streams and events of kernels. A handle is good in the grid that made it, and nowhere else.
#include <array>
#include <utility>

#include "emulator/effects/device_runtime/call.hpp"

namespace warpemu::emulator::device_runtime {
namespace {

// The handles that CUDA predefines. 1 and 2 are the host's names for a default stream.
constexpr std::uint64_t last_default_handle = 2;
constexpr std::uint64_t tail_launch_handle = 3;
constexpr std::uint64_t fire_and_forget_handle = 4;
/// Added to the scheduler's numbers, to keep clear of those.
constexpr std::uint64_t first_made_handle = 0x100;

constexpr std::uint32_t non_blocking_flag = 1;
constexpr std::uint32_t disable_timing_flag = 2;
constexpr std::uint32_t interprocess_flag = 4;

std::optional<StreamId> find_stream(const Caller& caller, std::uint64_t handle) {
  if (handle <= last_default_handle) return Scheduler::implicit_stream;
  if (generation_of(caller) == Generation::second) {
    if (handle == tail_launch_handle) return Scheduler::tail_stream;
    if (handle == fire_and_forget_handle) return no_stream;
  }
  Handles& handles = grid_of(caller).handles;
  const std::scoped_lock lock(handles.mutex);
  return handles.streams.contains(handle - first_made_handle) ? std::optional(handle - first_made_handle)
                                                              : std::nullopt;
}

bool takes_events(std::uint64_t stream) { return stream != tail_launch_handle && stream != fire_and_forget_handle; }

/// The manual asks for the non-blocking flag, but an H200 does without it too.
Status create_stream(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  if (out == 0 || caller.next_word() > non_blocking_flag) return Status::invalid_value;
  Grid& grid = grid_of(caller);
  const StreamId stream = grid.scheduler.new_stream();
  caller.store(out, stream + first_made_handle);
  const std::scoped_lock lock(grid.handles.mutex);
  grid.handles.streams.insert(stream);
  return Status::success;
}

Status destroy_stream(Caller& caller) {
  Handles& handles = grid_of(caller).handles;
  const std::scoped_lock lock(handles.mutex);
  return handles.streams.erase(caller.next_doubleword() - first_made_handle) != 0 ? Status::success
                                                                                  : Status::invalid_resource_handle;
}

Status create_event(Caller& caller) {
  const std::uint64_t out = caller.next_doubleword();
  const std::uint32_t flags = caller.next_word() & (disable_timing_flag | interprocess_flag);
  if (out == 0 || flags != disable_timing_flag) return Status::invalid_value;
  Grid& grid = grid_of(caller);
  const std::uint64_t event = grid.scheduler.new_stream() + first_made_handle;
  caller.store(out, event);
  const std::scoped_lock lock(grid.handles.mutex);
  grid.handles.events.emplace(event, nullptr);
  return Status::success;
}

Status destroy_event(Caller& caller) {
  Handles& handles = grid_of(caller).handles;
  const std::scoped_lock lock(handles.mutex);
  return handles.events.erase(caller.next_doubleword()) != 0 ? Status::success : Status::invalid_resource_handle;
}

Status record_event(Caller& caller) {
  const std::uint64_t event = caller.next_doubleword();
  const std::uint64_t handle = caller.next_doubleword();
  const std::optional<StreamId> stream = find_stream(caller, handle);
  if (!stream || !takes_events(handle)) return stream ? Status::invalid_value : Status::invalid_resource_handle;
  Grid& grid = grid_of(caller);
  Ticket last = grid.scheduler.last_in_nested(context_of(caller), *stream);
  const std::scoped_lock lock(grid.handles.mutex);
  const auto found = grid.handles.events.find(event);
  if (found == grid.handles.events.end()) return Status::invalid_resource_handle;
  found->second = std::move(last);
  return Status::success;
}

Status wait_for_event(Caller& caller) {
  const std::uint64_t stream = caller.next_doubleword();
  if (!takes_events(stream)) return Status::invalid_value;
  Handles& handles = grid_of(caller).handles;
  std::unique_lock lock(handles.mutex);
  const auto found = handles.events.find(caller.next_doubleword());
  if (found == handles.events.end()) return Status::invalid_resource_handle;
  const Ticket recorded = found->second;
  lock.unlock();
  return enqueue(caller, stream, Marker{}, {&recorded, 1});
}

/// The handle of a graph's condition is the address of its word.
void set_condition(Caller& caller) {
  const std::uint64_t condition = caller.next_doubleword();
  caller.store(condition, caller.next_word());
}

constexpr auto calls = std::to_array<SystemCall>({
    {"StreamCreateWithFlags", with_status<create_stream>, 3, 1},
    {"StreamDestroy", with_status<destroy_stream>, 2, 1},
    {"StreamWaitEvent", with_status<wait_for_event>, 5, 1},
    {"EventCreateWithFlags", with_status<create_event>, 3, 1},
    {"EventDestroy", with_status<destroy_event>, 2, 1},
    {"EventRecord", with_status<record_event>, 4, 1},
    {"GraphSetConditional", for_each_caller<set_condition>, 3, 0},
    {"EventRecordWithFlags", with_status<record_event>, 5, 1},
});

}  // namespace

Status enqueue(const Caller& caller, std::uint64_t stream, Work work, std::span<const Ticket> after) {
  const std::optional<StreamId> found = find_stream(caller, stream);
  if (!found) return Status::invalid_resource_handle;
  Context& context = context_of(caller);
  const bool may_overflow = generation_of(caller) == Generation::first;
  const WarpEvent requester = context.event(*caller.call().step().op, lane_bit(caller.lane()));
  switch (grid_of(caller).scheduler.submit_nested(context, requester, *found, std::move(work), may_overflow, after)) {
    case Scheduler::Admission::accepted: return Status::success;
    case Scheduler::Admission::refused: return Status::launch_pending_count_exceeded;
    case Scheduler::Admission::must_wait: break;
  }
  context.contacts.awaits_launch_pool = true;
  return Status::try_again;
}

std::span<const SystemCall> stream_calls() { return calls; }

}  // namespace warpemu::emulator::device_runtime
