// Recording what streams are asked to do as a graph, and the calls that must not be made meanwhile.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cuda/streams/stream.hpp"

namespace warpemu::cuda {

struct Capture : std::enable_shared_from_this<Capture> {
  static void begin(Stream& origin, CaptureMode mode, std::shared_ptr<Graph> graph);
  /// Whatever the outcome, all its streams run work again afterwards.
  [[nodiscard]] GraphHandle end(Stream& stream);

  /// Makes it the next node of a stream.
  void add(Stream& stream, Operation operation);
  /// Makes a stream part of the capture if it is not yet, and its next node depend on `nodes` too. `edges` may be null.
  void join(Stream& stream, std::span<const NodeHandle> nodes, const EdgeData* edges = nullptr);
  /// Refuses the present call, and makes the capture fail.
  [[noreturn]] void spoil(Status status);
  /// Ends it without a graph.
  void abandon();
  void release_streams();

  std::uint64_t id = 0;
  CaptureMode mode = CaptureMode::global;
  std::uint64_t thread = 0;
  bool is_spoilt = false;
  std::shared_ptr<Graph> graph;
  /// Otherwise the program gave it.
  bool owns_graph = false;
  /// The origin comes first.
  std::vector<std::shared_ptr<Stream>> streams;
};

/// For the launches and waits whose failure spoils a capture. That of a copy, a fill or a record does not.
template <class Body>
void spoil_on_failure(const Stream& stream, const Body& body) {
  const std::shared_ptr<Capture> capture = stream.capture;
  try {
    body();
  } catch (...) {
    if (capture != nullptr) capture->is_spoilt = true;
    throw;
  }
}

/// The calling thread's mode, which says whose captures forbid it unsafe calls.
[[nodiscard]] CaptureMode& thread_capture_mode();

/// For a call such as an allocation, which a launch of the graph would not repeat.
void refuse_if_unsafe_in_capture();
/// For a call that waits for all streams of a context.
void refuse_if_capturing(const Context& context);
/// Work in the legacy stream would have to wait for a blocking stream that is being captured.
void refuse_if_legacy_is_captured(const Context& context);
[[nodiscard]] bool is_legacy_captured(const Context& context);

void abandon_captures(const Context& context);

}  // namespace warpemu::cuda
