// A process's one recorder. It lets each launch run alone where it can, and copies its memory before and after.
#pragma once

#include <mutex>

#include "runtime/diff/recording/order.hpp"
#include "runtime/recorder/backlog.hpp"
#include "runtime/recorder/draft.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {

class Recorder {
 public:
  Recorder();

  /// Starts the launch whatever else fails, and gives the driver's status. It takes the lock itself.
  [[nodiscard]] static Status launch(const Call& call) noexcept;

  /// Writes the launches that had to wait, if they are done.
  void catch_up();
  /// Writes them in any case, since their context or the process is about to end.
  void give_up_waiting();
  void forget(ContextHandle context);

  std::mutex mutex;
  MemoryMap memory;
  Catalogue catalogue;
  std::map<int, ContextHandle> primary_contexts;
  /// Streams that have begun to capture a graph.
  unsigned captures = 0;

 private:
  void record(const Call& call);
  [[nodiscard]] Marker::Patience patience_with(const Capture& capture) const;
  [[nodiscard]] bool wait_until_idle(StreamHandle stream);
  void run_alone(const Call& call, Capture capture, bool wanted);
  void write(Capture& capture);

  diff::RecordingOrder order_;
  Draft draft_;
  Backlog backlog_;
  bool heap_is_used_ = false;
};

/// Throws `InputError` outside `warpemu record`.
[[nodiscard]] Recorder& the_recorder();

/// Lets `body` change what the recorder knows. No failure of it reaches the program.
template <class Body>
void note(const Body& body) noexcept {
  try {
    Recorder& recorder = the_recorder();
    const std::scoped_lock lock(recorder.mutex);
    body(recorder);
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

/// The same after a call that has succeeded.
template <class Body>
Status noting(Status status, const Body& body) noexcept {
  if (status == Status::success) note(body);
  return status;
}

}  // namespace warpemu::cuda::recorder
