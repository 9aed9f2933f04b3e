// Launching children, and waiting for them.
#include <array>
#include <utility>

#include "emulator/effects/device_runtime/call.hpp"

namespace warpemu::emulator::device_runtime {
namespace {

using Purpose = ParameterBuffers::Purpose;

constexpr std::uint64_t most_first_generation_levels = 24;

ParameterBuffers& buffers_of(const Caller& caller) { return context_of(caller).environment().parameter_buffers(); }
std::uint64_t grid_id_of(const Caller& caller) { return context_of(caller).launch->facts.grid_id; }
/// The host's launch is at level 1.
std::uint64_t level_of(const Caller& caller) { return grid_of(caller).task->nesting + 1; }

isa::Extent next_extent(Caller& caller) { return {caller.next_word(), caller.next_word(), caller.next_word()}; }

void give_buffer(const Caller& caller, std::uint64_t bytes, const Purpose& purpose) {
  const bool fits = bytes <= ParameterBuffers::most_bytes;
  const std::uint64_t address =
      fits ? buffers_of(caller).take(static_cast<std::uint32_t>(bytes), grid_id_of(caller), purpose) : 0;
  if (address == 0) remember(caller, fits ? Status::launch_pending_count_exceeded : Status::invalid_value);
  if (address != 0) ++grid_of(caller).open_buffers;
  caller.give(address);
}

void get_buffer_for_launch(Caller& caller) {
  const Purpose purpose{caller.next_doubleword(), next_extent(caller), next_extent(caller), caller.next_word()};
  if (const std::optional<std::uint32_t> kernel = kernel_at(caller, purpose.kernel_address)) {
    return give_buffer(caller, context_of(caller).launch->module->executable(*kernel).parameters.bytes, purpose);
  }
  remember(caller, Status::invalid_device_function);
  caller.give(0);
}

/// Every buffer has the strictest alignment that CUDA offers.
void get_buffer_of_size(Caller& caller) {
  caller.next_doubleword();
  give_buffer(caller, caller.next_doubleword(), {});
}

Status launch(const Caller& caller, const Purpose& purpose, const ParameterBuffers::Buffer& buffer,
              std::uint64_t stream) {
  const Launch& parent = *context_of(caller).launch;
  const std::optional<std::uint32_t> kernel = kernel_at(caller, purpose.kernel_address);
  if (!kernel) return Status::invalid_device_function;
  const Executable& executable = parent.module->executable(*kernel);
  const Shape shape{.grid = purpose.grid, .block = purpose.block, .dynamic_shared_bytes = purpose.shared_bytes};
  if (find_misfit(executable, shape, parent.environment->device())) return Status::invalid_configuration;
  if (buffer.bytes < executable.parameters.bytes) return Status::invalid_value;

  if (generation_of(caller) == Generation::first) {
    if (level_of(caller) >= most_first_generation_levels) return Status::launch_max_depth_exceeded;
  } else if (level_of(caller) > parent.environment->settings().limits.pending_launches) {
    // On a GPU every ancestor keeps its place in the pool, which is what ends an endless recursion.
    return Status::launch_pending_count_exceeded;
  }
  const Status status = enqueue(
      caller, stream,
      LaunchRequest{
          parent.module, *kernel, shape, {buffer.host, buffer.host + executable.parameters.bytes}, parent.device});
  if (const Context& context = context_of(caller); status == Status::success && context.observer != nullptr) {
    context.observer->on_child_launch(context.event(*caller.call().step().op, lane_bit(caller.lane())));
  }
  return status;
}

/// A launch uses its buffer up, also when it fails.
Status use_up(const Caller& caller, std::uint64_t address, Status status) {
  if (status == Status::try_again) return status;
  buffers_of(caller).release(address);
  --grid_of(caller).open_buffers;
  return status;
}

Status launch_as_prepared(Caller& caller) {
  const std::uint64_t address = caller.next_doubleword();
  const std::optional<ParameterBuffers::Buffer> buffer = buffers_of(caller).find(address, grid_id_of(caller));
  if (!buffer) return Status::invalid_value;
  return use_up(caller, address, launch(caller, buffer->purpose, *buffer, caller.next_doubleword()));
}

Status launch_as_given(Caller& caller) {
  const std::uint64_t kernel_address = caller.next_doubleword();
  const std::uint64_t address = caller.next_doubleword();
  const Purpose purpose{kernel_address, next_extent(caller), next_extent(caller), caller.next_word()};
  const std::uint64_t stream = caller.next_doubleword();
  // A kernel without parameters needs no buffer.
  if (address == 0) return launch(caller, purpose, {}, stream);
  const std::optional<ParameterBuffers::Buffer> buffer = buffers_of(caller).find(address, grid_id_of(caller));
  return buffer ? use_up(caller, address, launch(caller, purpose, *buffer, stream)) : Status::invalid_value;
}

/// Waits for all that any thread of the block has asked for.
Status synchronize(Caller& caller) {
  Context& context = context_of(caller);
  if (level_of(caller) > context.environment().settings().limits.sync_depth) return Status::sync_depth_exceeded;
  if (!grid_of(caller).scheduler.has_unfinished_children(context)) {
    caller.call().announce(SyncEvent{SyncEvent::Kind::children_wait}, lane_bit(caller.lane()));
    return Status::success;
  }
  context.contacts.awaits_children = true;
  return Status::try_again;
}

constexpr auto calls = std::to_array<SystemCall>({
    {"GetParameterBufferV2", for_each_caller<get_buffer_for_launch>, 9, 2},
    {"GetParameterBuffer", for_each_caller<get_buffer_of_size>, 4, 2},
    {"LaunchDeviceV2", with_status<launch_as_prepared>, 4, 1},
    {"LaunchDevice", with_status<launch_as_given>, 13, 1},
    {"DeviceSynchronize", with_status<synchronize>, 0, 1},
});

}  // namespace

std::optional<std::uint32_t> kernel_at(const Caller& caller, std::uint64_t address) {
  const std::vector<isa::Function>& functions = context_of(caller).launch->module->module().functions;
  const std::uint64_t index = (address - code_begin) / code_stride;
  if (address % code_stride != 0 || index >= functions.size()) return std::nullopt;
  if (!functions[index].is_kernel || !functions[index].is_defined) return std::nullopt;
  return static_cast<std::uint32_t>(index);
}

std::span<const SystemCall> launch_calls() { return calls; }

}  // namespace warpemu::emulator::device_runtime
