// The calls that record events, wait for them and time them.
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

/// An event that stands for captured nodes has no time, and asking for it spoils the capture.
const Event& uncaptured(EventHandle handle) {
  const auto& event = get<Event>(handle);
  event.context->require_usable();
  if (!event.captured) return event;
  if (const std::shared_ptr<Capture> capture = event.captured->capture.lock()) capture->spoil(Status::captured_event);
  throw Refusal(Status::invalid_value);
}

void wait_in(Stream& stream, EventHandle event, unsigned flags) {
  const std::shared_ptr<Event> awaited = share<Event>(event);
  require(flags <= event_is_external);
  require(stream.capture || flags == 0, Status::illegal_state);
  if (flags == 0 && awaited->captured) {
    at(awaited->captured->capture.lock().get()).join(stream, awaited->captured->nodes);
  } else if (flags == 0 && stream.capture) {
    if (awaited->marker) stream.capture->spoil(Status::capture_isolation);
  } else {
    stream.enqueue(EventWait{awaited});
  }
}

}  // namespace

Status cuEventCreate(EventHandle* event, unsigned flags) noexcept {
  constexpr unsigned all_flags = 7;
  constexpr unsigned is_shareable = 4;
  return with_context([&](Context& context) {
    require(event != nullptr && flags <= all_flags &&
            ((flags & is_shareable) == 0 || (flags & event_has_no_timing) != 0));
    *event = publish(Event{.context = &context, .flags = flags}, context.handle).handle;
  });
}

Status cuEventDestroy_v2(EventHandle event) noexcept {
  return with_driver([&] {
    const Context& context = *get<Event>(event).context;
    revoke(get<Event>(event));
    context.require_usable();
  });
}

Status cuEventRecordWithFlags(EventHandle event, StreamHandle stream, unsigned flags) noexcept {
  return with_stream(stream, [&](Stream& found) {
    const std::shared_ptr<Event> recorded = share<Event>(event);
    require(flags <= event_is_external);
    require(recorded->context == found.context, Status::invalid_handle);
    require(found.capture || flags == 0, Status::illegal_state);
    if (found.capture && flags == 0) {
      found.refuse_if_spoilt();
      recorded->captured = {found.capture, found.frontier};
    } else {
      found.enqueue(EventRecord{recorded});
    }
  });
}

Status cuEventRecord(EventHandle event, StreamHandle stream) noexcept {
  return cuEventRecordWithFlags(event, stream, 0);
}

Status cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) noexcept {
  return with_stream(stream, [&](Stream& found) { spoil_on_failure(found, [&] { wait_in(found, event, flags); }); });
}

Status cuEventQuery(EventHandle event) noexcept {
  return with_driver([&] {
    const Event& found = uncaptured(event);
    refuse_if_unsafe_in_capture();
    const Ticket marker = found.marker;
    found.context->query({&marker, 1});
  });
}

Status cuEventSynchronize(EventHandle event) noexcept {
  return with_driver([&] {
    const Event& found = uncaptured(event);
    refuse_if_unsafe_in_capture();
    const Ticket marker = found.marker;
    found.context->wait({&marker, 1});
  });
}

Status cuEventElapsedTime_v2(float* milliseconds, EventHandle start, EventHandle end) noexcept {
  return with_driver([&] {
    const auto marker_of = [](const Event& event) {
      require(event.marker && (event.flags & event_has_no_timing) == 0, Status::invalid_handle);
      return event.marker;
    };
    const std::array markers{marker_of(uncaptured(start)), marker_of(uncaptured(end))};
    const Context* const context = uncaptured(end).context;
    require(context == uncaptured(start).context, Status::invalid_handle);
    context->query(markers);
    const auto nanoseconds =
        static_cast<std::int64_t>(time_of(markers[1]).value_or(0) - time_of(markers[0]).value_or(0));
    at(milliseconds) = static_cast<float>(static_cast<double>(nanoseconds) / 1e6);
  });
}

Status cuCtxRecordEvent(ContextHandle context, EventHandle event) noexcept {
  return with_context(context, [&](Context& found) {
    const std::shared_ptr<Event> recorded = share<Event>(event);
    require(recorded->context == &found, Status::invalid_handle);
    refuse_if_capturing(found);
    submit(EventRecord{recorded}, {no_stream, found.busy.tickets()});
  });
}

Status cuCtxWaitEvent(ContextHandle context, EventHandle event) noexcept {
  return with_context(context, [&](Context& found) {
    refuse_if_capturing(found);
    found.gate = submit_marker({no_stream, std::array{found.gate, uncaptured(event).marker}});
  });
}

}  // namespace warpemu::cuda
