#include "runtime/recorder/recorder.hpp"

#include <cstdlib>
#include <utility>

#include <unistd.h>

#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cuda/api/streams.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/diff/gpu/output_tap.hpp"
#include "runtime/recorder/held_output.hpp"

namespace warpemu::cuda::recorder {
namespace {

/// Lets the recorder wait and allocate while some other stream captures a graph, and in the context of `stream`.
class WorkingIn {
 public:
  explicit WorkingIn(StreamHandle stream) {
    PASS_ON(cuThreadExchangeStreamCaptureMode, &mode_);
    ContextHandle context = ContextHandle::none;
    PASS_ON(cuStreamGetCtx, stream, &context);
    is_pushed_ = context != ContextHandle::none && context != current_context() &&
                 PASS_ON(cuCtxPushCurrent_v2, context) == Status::success;
  }
  WorkingIn(const WorkingIn&) = delete;
  WorkingIn& operator=(const WorkingIn&) = delete;
  ~WorkingIn() {
    ContextHandle context = ContextHandle::none;
    if (is_pushed_) PASS_ON(cuCtxPopCurrent_v2, &context);
    PASS_ON(cuThreadExchangeStreamCaptureMode, &mode_);
  }

 private:
  CaptureMode mode_ = CaptureMode::relaxed;
  bool is_pushed_;
};

/// Registered after the driver's own handlers, this runs while the driver still works.
void finish_at_exit() {
  static const pid_t process = ::getpid();
  [[maybe_unused]] static const int once = std::atexit([] {
    if (::getpid() == process) note([](Recorder& recorder) { recorder.give_up_waiting(); });
  });
}

}  // namespace

Recorder& the_recorder() { return immortal<Recorder>(); }

Recorder::Recorder() : order_(diff::RecordingOrder::from_environment()), draft_(order_.folder) {}

Status Recorder::launch(const Call& call) noexcept {
  // A launch that goes into a graph is recorded when that runs.
  if (is_capturing(call.config.stream)) return call.start();
  std::optional<Status> status;
  Call watched = call;
  watched.start = [&] { return *(status = call.start()); };
  note([&](Recorder& recorder) { recorder.record(watched); });
  return status ? *status : call.start();
}

void Recorder::record(const Call& call) {
  const WorkingIn scope(call.config.stream);
  draft_.begin();
  const bool is_idle = wait_until_idle(call.config.stream);
  Capture capture(call, call.function != FunctionHandle::none ? catalogue.identify(call.function) : Entry{"<graph>"},
                  memory);
  heap_is_used_ |= capture.traits().uses_heap;
  const bool wanted = diff::is_chosen(capture.kernel(), order_.kernels);
  if (is_idle) {
    run_alone(call, std::move(capture), wanted);
  } else {
    backlog_.start(call, std::move(capture), wanted);
  }
  finish_at_exit();
}

bool Recorder::wait_until_idle(StreamHandle stream) {
  if (backlog_.is_stuck()) return false;
  if ((captures == 0 ? Marker::in_context() : Marker::in(stream)).wait(order_.patience) == Status::not_ready)
    return false;
  catch_up();
  if (!backlog_.is_empty()) return false;
  if (captures == 0) backlog_.free_staging();
  return true;
}

Marker::Patience Recorder::patience_with(const Capture& capture) const {
  if (capture.traits().polls) return order_.patience;
  return order_.timeout.count() != 0 ? Marker::Patience(order_.timeout) : std::nullopt;
}

void Recorder::run_alone(const Call& call, Capture capture, bool wanted) {
  const StreamHandle stream = call.config.stream;
  if (wanted) capture.read_before(memory);
  // The heap cannot be put back for a second run.
  const int runs = wanted && order_.twice && !heap_is_used_ ? 2 : 1;
  for (int run = 0; run < runs && (run == 0 || capture.undo()); ++run) {
    std::optional<diff::OutputTap> tap;
    if (capture.traits().prints) {
      PASS_ON(cuStreamSynchronize, stream);  // What earlier kernels have printed comes out here.
      tap.emplace();
    }
    const bool has_started = call.start() == Status::success;
    const Marker end = Marker::in(stream);
    const Status status = end.wait(patience_with(capture));
    std::optional<std::string> output;
    if (tap) {
      if (status != Status::not_ready) PASS_ON(cuStreamSynchronize, stream);
      output = tap->text();
      if (run == 0) hold_output(*output);
    }
    if (!has_started) return;
    if (status == Status::not_ready) return backlog_.add_overdue(std::move(capture), wanted, stream, end);
    if (status != Status::success) capture.mark_fault(status);
    if (wanted) capture.read_after(output);
  }
  if (wanted) write(capture);
}

void Recorder::write(Capture& capture) {
  if (heap_is_used_) capture.mark_if_it_points_into_heap(memory);
  draft_.add(capture);
}

void Recorder::catch_up() {
  if (backlog_.is_empty()) return;
  const WorkingIn scope(StreamHandle::legacy);
  backlog_.drain(memory, [this](Capture& capture) { write(capture); });
}

void Recorder::give_up_waiting() {
  backlog_.abandon(order_.patience, memory, [this](Capture& capture) { write(capture); });
  release_output();
}

void Recorder::forget(ContextHandle context) {
  memory.forget(context);
  backlog_.forget(context);
}

}  // namespace warpemu::cuda::recorder
