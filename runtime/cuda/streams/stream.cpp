#include "runtime/cuda/streams/stream.hpp"

#include <pthread.h>

#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/streams/default_stream.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

void destroy_streams_of_this_thread(void* /*unused*/) {
  with_driver([] {
    for (Context* context : driver().contexts) {
      const auto own = context->thread_streams.extract(thread_number());
      if (own && own.mapped() != nullptr) destroy(*own.mapped());
    }
  });
}

/// Unlike a `thread_local` object's, a key's destructor does not run in `exit`, ahead of the static destructors.
void destroy_streams_when_thread_ends() {
  static const std::optional<pthread_key_t> key = [] {
    pthread_key_t made{};
    return pthread_key_create(&made, destroy_streams_of_this_thread) == 0 ? std::optional(made) : std::nullopt;
  }();
  if (key) pthread_setspecific(*key, &key);
}

}  // namespace

std::vector<Ticket> Stream::predecessors() const {
  std::vector<Ticket> after;
  if (is_legacy()) {
    after = context->ahead_of_legacy.tickets();
  } else if (is_blocking() && context->legacy_stream != nullptr && context->legacy_stream->last) {
    after.push_back(context->legacy_stream->last);
  }
  if (context->gate) after.push_back(context->gate);
  return after;
}

void Stream::note(Ticket ticket) {
  last = std::move(ticket);
  context->busy.add(id);
  if (is_legacy()) {
    context->ahead_of_legacy.clear();
  } else if (is_blocking()) {
    context->ahead_of_legacy.add(id);
  }
}

std::vector<Ticket> Stream::work() {
  refuse_if_captured();
  refuse_if_unsafe_in_capture();
  std::vector<Ticket> tickets = is_legacy() ? predecessors() : std::vector<Ticket>();
  tickets.push_back(last);
  return tickets;
}

void Stream::refuse_if_captured() const {
  if (capture) capture->spoil(Status::capture_unsupported);
  if (is_legacy()) refuse_if_legacy_is_captured(*context);
}

void Stream::refuse_if_spoilt() const {
  require(capture == nullptr || !capture->is_spoilt, Status::capture_invalidated);
}

void Stream::add_to_capture(Operation operation) { capture->add(*this, std::move(operation)); }

Stream& new_stream(Context& context, unsigned flags) {
  return publish(Stream{.context = &context, .id = new_stream_id(), .flags = flags}, context.handle);
}

void destroy(Stream& stream) {
  if (stream.capture && stream.capture->streams.front().get() == &stream) stream.capture->abandon();
  revoke(stream);
}

Stream& stream_of(StreamHandle handle) {
  if (handle > StreamHandle::per_thread) return get<Stream>(handle);
  Context& context = context_of();
  require(context.is_active, Status::context_is_destroyed);
  const bool is_per_thread =
      handle == StreamHandle::per_thread || (handle == StreamHandle::implicit && PerThreadDefault::is_in_force);
  Stream*& stream = is_per_thread ? context.thread_streams[thread_number()] : context.legacy_stream;
  if (stream != nullptr) return *stream;
  if (is_per_thread) destroy_streams_when_thread_ends();
  return *(stream = &new_stream(context, 0));
}

}  // namespace warpemu::cuda
