#include "runtime/recorder/marker.hpp"

#include <thread>

#include "runtime/cuda/api/streams.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

void destroy(const EventHandle* event) {
  if (*event != EventHandle::none) PASS_ON(cuEventDestroy_v2, *event);
  delete event;
}

}  // namespace

Marker::Marker() : event_(new EventHandle{}, destroy), status_(PASS_ON(cuEventCreate, event_.get(), 0U)) {}

Marker Marker::in(StreamHandle stream) {
  Marker marker;
  if (marker.status_ == Status::success) marker.status_ = PASS_ON(cuEventRecord, *marker.event_, stream);
  return marker;
}

Marker Marker::in_context() {
  // Before CUDA 12.5 the legacy stream comes nearest: it waits for all but the non-blocking streams.
  if (find_real("cuCtxRecordEvent") == nullptr) return in(StreamHandle::legacy);
  Marker marker;
  if (marker.status_ == Status::success) marker.status_ = PASS_ON(cuCtxRecordEvent, current_context(), *marker.event_);
  return marker;
}

Status Marker::wait(Patience patience) const {
  if (status_ != Status::success) return status_;
  if (!patience) return PASS_ON(cuEventSynchronize, *event_);
  for (const auto start = std::chrono::steady_clock::now();;) {
    const Status status = PASS_ON(cuEventQuery, *event_);
    const auto waited = std::chrono::steady_clock::now() - start;
    if (status != Status::not_ready || waited >= *patience) return status;
    std::this_thread::sleep_for(waited / 8);
  }
}

bool Marker::precedes(const Marker& other) const {
  float milliseconds = 0;
  // The name without a version is in every driver.
  return pass_on<decltype(cuEventElapsedTime_v2)>("cuEventElapsedTime", &milliseconds, *event_, *other.event_) ==
             Status::success &&
         milliseconds >= 0;
}

}  // namespace warpemu::cuda::recorder
