// A stream, and the rules that order its work with that of the default streams.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/streams/operation.hpp"

namespace warpemu::cuda {

struct Stream {
  [[nodiscard]] bool is_legacy() const { return context->legacy_stream == this; }
  [[nodiscard]] bool is_blocking() const { return (flags & stream_is_non_blocking) == 0; }

  /// Runs an operation or, in a capture, makes a node of it. Then there is no ticket.
  template <class Kind>
  Ticket enqueue(Kind operation) {
    if (capture == nullptr) return put([&](Slot slot) { return submit(std::move(operation), slot); });
    add_to_capture(std::move(operation));
    return nullptr;
  }

  /// For work that cannot be captured: `submit` is given its slot.
  template <class Submit>
  Ticket put(const Submit& submit) {
    refuse_if_captured();
    const std::vector<Ticket> after = predecessors();
    note(submit(Slot{id, after}));
    return last;
  }

  /// All its work is done when these are.
  [[nodiscard]] std::vector<Ticket> work();
  /// Spoils the capture that the stream is in, or that its work would have to wait for.
  void refuse_if_captured() const;
  void refuse_if_spoilt() const;

  StreamHandle handle{};
  Context* context = nullptr;
  StreamId id = no_stream;
  unsigned flags = 0;
  LaunchAttributes attributes;
  Ticket last;

  std::shared_ptr<Capture> capture;
  /// What the next captured node depends on.
  std::vector<NodeHandle> frontier;
  /// The data of the edge from each of them.
  std::vector<EdgeData> frontier_edges;

 private:
  [[nodiscard]] std::vector<Ticket> predecessors() const;
  void note(Ticket ticket);
  void add_to_capture(Operation operation);
};

Stream& new_stream(Context& context, unsigned flags);
/// Its work goes on.
void destroy(Stream& stream);
/// A default stream is that of the current context.
[[nodiscard]] Stream& stream_of(StreamHandle handle);

/// The stream's context must be usable.
template <class Body>
Status with_stream(StreamHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    Stream& stream = stream_of(handle);
    stream.context->require_usable();
    body(stream);
  });
}

/// The same for a call that adds work, which a capture that has been spoilt refuses.
template <class Body>
Status with_stream_for_work(StreamHandle handle, const Body& body) noexcept {
  return with_stream(handle, [&](Stream& stream) {
    stream.refuse_if_spoilt();
    body(stream);
  });
}

/// The same for a call that spoils a capture.
template <class Body>
Status with_uncaptured_stream(StreamHandle handle, const Body& body) noexcept {
  return with_stream(handle, [&](Stream& stream) {
    stream.refuse_if_captured();
    body(stream);
  });
}

}  // namespace warpemu::cuda
