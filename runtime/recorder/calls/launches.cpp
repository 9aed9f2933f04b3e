// The calls that launch kernels, that wait for them, and that end their context.
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/streams.hpp"
#include "runtime/recorder/held_output.hpp"
#include "runtime/recorder/recorder.hpp"

namespace warpemu::cuda {
namespace {

using recorder::note;
using recorder::noting;
using recorder::own_default;
using recorder::Recorder;

Status launch_in_old_style(FunctionHandle function, StreamHandle stream, std::function<Status()> start) {
  return Recorder::launch({.function = function,
                           .config = {.stream = stream},
                           .start = std::move(start),
                           .reason = "it is launched by cuLaunch or cuLaunchGrid, which are not recorded"});
}

Status waited(Status status) {
  note([](Recorder& state) { state.catch_up(); });
  recorder::release_output();
  return status;
}

void give_up_waiting() {
  note([](Recorder& state) { state.give_up_waiting(); });
}

Status reset(Status status, int device, bool is_certain) {
  return noting(status, [&](Recorder& state) {
    unsigned flags = 0;
    int is_active = 0;
    if (!is_certain) REAL(cuDevicePrimaryCtxGetState, device, &flags, &is_active);
    if (is_active == 0) state.forget(state.primary_contexts[device]);
  });
}

}  // namespace

Status cuLaunchKernelEx(const LaunchConfig* config, FunctionHandle function, void** arguments, void** extra) noexcept {
  const auto start = [&] { return PASS_ON(cuLaunchKernelEx, config, function, arguments, extra); };
  return config != nullptr ? Recorder::launch({function, *config, arguments, extra, start}) : start();
}

Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** arguments,
                      void** extra) noexcept {
  const auto start = [&] {
    return PASS_ON(cuLaunchKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
                   arguments, extra);
  };
  return Recorder::launch({function,
                           {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream},
                           arguments,
                           extra,
                           start});
}

Status cuLaunchCooperativeKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 StreamHandle stream, void** arguments) noexcept {
  const auto start = [&] {
    return PASS_ON(cuLaunchCooperativeKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                   stream, arguments);
  };
  const LaunchAttribute together{LaunchAttributeId::cooperative, {.number = 1}};
  const LaunchConfig config{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, &together, 1};
  return Recorder::launch({function, config, arguments, nullptr, start});
}

Status cuLaunch(FunctionHandle function) noexcept {
  return launch_in_old_style(function, {}, [&] { return PASS_ON(cuLaunch, function); });
}

Status cuLaunchGrid(FunctionHandle function, int width, int height) noexcept {
  return launch_in_old_style(function, {}, [&] { return PASS_ON(cuLaunchGrid, function, width, height); });
}

Status cuLaunchGridAsync(FunctionHandle function, int width, int height, StreamHandle stream) noexcept {
  return launch_in_old_style(function, stream,
                             [&] { return PASS_ON(cuLaunchGridAsync, function, width, height, stream); });
}

Status cuCtxSynchronize() noexcept { return waited(recorder::pass_on<decltype(cuCtxSynchronize)>("cuCtxSynchronize")); }
Status cuCtxSynchronize_v2(ContextHandle context) noexcept { return waited(PASS_ON(cuCtxSynchronize_v2, context)); }
Status cuStreamSynchronize(StreamHandle stream) noexcept { return waited(PASS_ON(cuStreamSynchronize, stream)); }
Status cuEventSynchronize(EventHandle event) noexcept { return waited(PASS_ON(cuEventSynchronize, event)); }

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) noexcept {
  return noting(PASS_ON(cuDevicePrimaryCtxRetain, context, device),
                [&](Recorder& state) { state.primary_contexts[device] = *context; });
}

Status cuDevicePrimaryCtxRelease_v2(int device) noexcept {
  give_up_waiting();
  return reset(PASS_ON(cuDevicePrimaryCtxRelease_v2, device), device, false);
}

Status cuDevicePrimaryCtxReset_v2(int device) noexcept {
  give_up_waiting();
  return reset(PASS_ON(cuDevicePrimaryCtxReset_v2, device), device, true);
}

Status cuCtxDestroy_v2(ContextHandle context) noexcept {
  give_up_waiting();
  return noting(PASS_ON(cuCtxDestroy_v2, context), [&](Recorder& state) { state.forget(context); });
}

/// For `warpemu record` itself, which reads its draft while it still runs.
VARIANT cuFinishRecording() noexcept {
  give_up_waiting();
  return Status::success;
}

VARIANT cuStreamSynchronize_ptsz(StreamHandle stream) noexcept { return cuStreamSynchronize(own_default(stream)); }

VARIANT cuLaunchKernelEx_ptsz(const LaunchConfig* config, FunctionHandle function, void** arguments,
                              void** extra) noexcept {
  if (config == nullptr) return Status::invalid_value;
  LaunchConfig own = *config;
  own.stream = own_default(own.stream);
  return cuLaunchKernelEx(&own, function, arguments, extra);
}

VARIANT cuLaunchKernel_ptsz(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                            StreamHandle stream, void** arguments, void** extra) noexcept {
  return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, own_default(stream),
                        arguments, extra);
}

VARIANT cuLaunchCooperativeKernel_ptsz(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                       StreamHandle stream, void** arguments) noexcept {
  return cuLaunchCooperativeKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                                   own_default(stream), arguments);
}

}  // namespace warpemu::cuda
