// The calls that launch kernels.
#include <bit>
#include <cstring>

#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

bool has_event(const LaunchAttribute& attribute) {
  return attribute.id == LaunchAttributeId::programmatic_event || attribute.id == LaunchAttributeId::completion_event;
}

void check_events(const LaunchConfig& config) {
  for (const LaunchAttribute& attribute : at(config.attributes, config.attribute_count)) {
    if (has_event(attribute))
      require((get<Event>(attribute.value.event).flags & event_has_no_timing) != 0, Status::not_supported);
  }
}

/// The events of a launch may fire as soon as its blocks have started, so its end is late enough.
void record_events(Stream& stream, const LaunchConfig& config) {
  for (const LaunchAttribute& attribute : std::span(config.attributes, config.attribute_count)) {
    if (has_event(attribute)) check(cuEventRecord(attribute.value.event, stream.handle));
  }
}

Status set_argument(FunctionHandle function, int offset, const void* value, std::size_t bytes) noexcept {
  return with_context([&](Context&) {
    std::vector<std::byte>& arguments = function_of(function).arguments;
    require(value != nullptr && offset >= 0 && offset + bytes <= driver().profile().max_parameter_bytes);
    arguments.resize(std::max(arguments.size(), offset + bytes));
    std::memcpy(arguments.data() + offset, value, bytes);
  });
}

}  // namespace

Status cuLaunchKernelEx(const LaunchConfig* config, FunctionHandle function, void** arguments, void** extra) noexcept {
  if (config == nullptr) return Status::invalid_value;
  return with_stream_for_work(config->stream, [&](Stream& stream) {
    const Function& target = function_of(function, stream.context);
    require(target.module->context == stream.context, Status::invalid_handle);
    spoil_on_failure(stream, [&] {
      check_events(*config);
      stream.enqueue(KernelLaunch(target, function, *config, arguments, extra));
      record_events(stream, *config);
    });
  });
}

Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** arguments,
                      void** extra) noexcept {
  const LaunchConfig config{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

Status cuLaunchCooperativeKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 StreamHandle stream, void** arguments) noexcept {
  const LaunchAttribute cooperative{LaunchAttributeId::cooperative, {.number = 1}};
  const LaunchConfig config{
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, &cooperative, 1};
  return cuLaunchKernelEx(&config, function, arguments, nullptr);
}

Status cuFuncSetBlockShape(FunctionHandle function, int x, int y, int z) noexcept {
  return with_context([&](Context&) {
    require(x > 0 && y > 0 && z > 0);
    function_of(function).block = std::bit_cast<Dimensions>(std::array{x, y, z});
  });
}

Status cuFuncSetSharedSize(FunctionHandle function, unsigned bytes) noexcept {
  return with_context([&](Context&) { function_of(function).shared_bytes = bytes; });
}

Status cuParamSetSize(FunctionHandle function, unsigned bytes) noexcept {
  return with_context([&](Context&) {
    require(bytes <= driver().profile().max_parameter_bytes);
    function_of(function).arguments.resize(bytes);
  });
}

Status cuParamSeti(FunctionHandle function, int offset, unsigned value) noexcept {
  return set_argument(function, offset, &value, sizeof value);
}
Status cuParamSetf(FunctionHandle function, int offset, float value) noexcept {
  return set_argument(function, offset, &value, sizeof value);
}
Status cuParamSetv(FunctionHandle function, int offset, const void* value, unsigned bytes) noexcept {
  return set_argument(function, offset, value, bytes);
}

Status cuLaunchGridAsync(FunctionHandle function, int width, int height, StreamHandle stream) noexcept {
  return with_context([&](Context&) {
    Function& target = function_of(function);
    std::size_t bytes = target.arguments.size();
    std::array<void*, 5> extra{std::bit_cast<void*>(LaunchKey::arguments), target.arguments.data(),
                               std::bit_cast<void*>(LaunchKey::argument_bytes), &bytes,
                               std::bit_cast<void*>(LaunchKey::end)};
    const LaunchConfig config{std::bit_cast<Dimensions>(std::array{width, height, 1}), target.block,
                              target.shared_bytes, stream};
    check(cuLaunchKernelEx(&config, function, nullptr, extra.data()));
  });
}

Status cuLaunchGrid(FunctionHandle function, int width, int height) noexcept {
  return cuLaunchGridAsync(function, width, height, {});
}
Status cuLaunch(FunctionHandle function) noexcept { return cuLaunchGrid(function, 1, 1); }

}  // namespace warpemu::cuda
