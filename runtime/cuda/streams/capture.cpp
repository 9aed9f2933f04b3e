#include "runtime/cuda/streams/capture.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "runtime/cuda/graphs/edges.hpp"
#include "runtime/cuda/graphs/graph.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

struct Captures {
  std::vector<std::shared_ptr<Capture>> active;
  std::uint64_t begun = 0;
};

std::vector<std::shared_ptr<Capture>>& active_captures() { return immortal<Captures>().active; }

template <class Predicate>
void spoil_all(Status status, Predicate is_affected) {
  bool has_spoilt = false;
  for (const std::shared_ptr<Capture>& capture : active_captures()) {
    if (is_affected(*capture)) has_spoilt = capture->is_spoilt = true;
  }
  require(!has_spoilt, status);
}

bool has_stream_in(const Capture& capture, const Context& context, bool only_blocking = false) {
  return std::ranges::any_of(capture.streams, [&](const std::shared_ptr<Stream>& stream) {
    return stream->context == &context && (!only_blocking || stream->is_blocking());
  });
}

/// Whether the origin has come to depend on the last work of every other stream.
bool is_joined(const Capture& capture) {
  std::unordered_set<NodeHandle> reached;
  for (std::vector<NodeHandle> pending = capture.streams.front()->frontier; !pending.empty();) {
    const Node* node = find<Node>(pending.back());
    pending.pop_back();
    if (node == nullptr || !reached.insert(node->handle).second) continue;
    for (const Edge& edge : node->dependencies) pending.push_back(edge.node->handle);
  }
  return std::ranges::all_of(capture.streams, [&](const std::shared_ptr<Stream>& stream) {
    return std::ranges::all_of(stream->frontier, [&](NodeHandle node) { return reached.contains(node); });
  });
}

}  // namespace

void Capture::begin(Stream& origin, CaptureMode mode, std::shared_ptr<Graph> graph) {
  require(mode >= CaptureMode::global && mode <= CaptureMode::relaxed);
  require(!origin.is_legacy(), Status::capture_unsupported);
  require(origin.capture == nullptr, Status::illegal_state);
  Capture& capture = *active_captures().emplace_back(std::make_shared<Capture>());
  capture.id = ++immortal<Captures>().begun;
  capture.mode = mode;
  capture.thread = thread_number();
  capture.owns_graph = graph == nullptr;
  capture.graph = graph ? std::move(graph) : new_graph();
  capture.graph->is_being_captured = true;
  capture.join(origin, {});
}

GraphHandle Capture::end(Stream& stream) {
  if (&stream != streams.front().get()) spoil(Status::capture_unmatched);
  const std::shared_ptr<Capture> keep = shared_from_this();
  const Status outcome = mode != CaptureMode::relaxed && thread != thread_number() ? Status::capture_wrong_thread
                         : is_spoilt                                               ? Status::capture_invalidated
                         : !is_joined(*this)                                       ? Status::capture_unjoined
                                                                                   : Status::success;
  outcome == Status::success ? release_streams() : abandon();
  check(outcome);
  return graph->handle;
}

void Capture::add(Stream& stream, Operation operation) {
  require(!is_spoilt, Status::capture_invalidated);
  std::vector<EdgeData> edges = stream.frontier_edges;
  if (auto* launch = std::get_if<KernelLaunch>(&operation)) {
    LaunchAttributes& attributes = launch->geometry.attributes;
    attributes.inherit_priority(stream.attributes);
    const bool may_start_early = attributes.get(LaunchAttributeId::programmatic_serialization).number != 0;
    for (std::size_t i = 0; may_start_early && i < edges.size(); ++i) {
      if (edges[i] == EdgeData{} && type_of(node_of(stream.frontier[i]).operation) == NodeType::kernel)
        edges[i] = programmatic_edge;
    }
  }
  stream.frontier = {graph->add(std::move(operation), stream.frontier, edges.data()).handle};
  stream.frontier_edges = {EdgeData{}};
}

void Capture::join(Stream& stream, std::span<const NodeHandle> nodes, const EdgeData* edges) {
  require(!is_spoilt, Status::capture_invalidated);
  if (stream.is_legacy()) spoil(Status::capture_implicit);
  if (stream.capture == nullptr) {
    stream.capture = shared_from_this();
    streams.push_back(share<Stream>(stream.handle));
  } else if (stream.capture.get() != this) {
    stream.capture->is_spoilt = true;
    spoil(Status::capture_merge);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (std::ranges::count(stream.frontier, nodes[i]) != 0) continue;
    stream.frontier.push_back(nodes[i]);
    stream.frontier_edges.push_back(edges != nullptr ? edges[i] : EdgeData{});
  }
}

void Capture::spoil(Status status) {
  is_spoilt = true;
  throw Refusal(status);
}

void Capture::abandon() {
  const std::shared_ptr<Capture> keep = shared_from_this();
  release_streams();
  if (owns_graph) destroy(*graph);
}

void Capture::release_streams() {
  graph->is_being_captured = false;
  for (const std::shared_ptr<Stream>& stream : std::exchange(streams, {})) {
    stream->capture = nullptr;
    stream->frontier.clear();
    stream->frontier_edges.clear();
  }
  std::erase(active_captures(), shared_from_this());
}

CaptureMode& thread_capture_mode() {
  thread_local CaptureMode mode = CaptureMode::global;
  return mode;
}

void refuse_if_unsafe_in_capture() {
  const CaptureMode own_mode = thread_capture_mode();
  if (own_mode == CaptureMode::relaxed) return;
  spoil_all(Status::capture_unsupported, [&](const Capture& capture) {
    if (capture.thread == thread_number()) return capture.mode != CaptureMode::relaxed;
    return capture.mode == CaptureMode::global && own_mode == CaptureMode::global;
  });
}

void refuse_if_capturing(const Context& context) {
  spoil_all(Status::capture_unsupported, [&](const Capture& capture) { return has_stream_in(capture, context); });
}

void refuse_if_legacy_is_captured(const Context& context) {
  spoil_all(Status::capture_implicit, [&](const Capture& capture) { return has_stream_in(capture, context, true); });
}

bool is_legacy_captured(const Context& context) {
  return std::ranges::any_of(active_captures(),
                             [&](const auto& capture) { return has_stream_in(*capture, context, true); });
}

void abandon_captures(const Context& context) {
  for (const std::shared_ptr<Capture>& capture : std::vector(active_captures())) {
    if (has_stream_in(*capture, context)) capture->abandon();
  }
}

}  // namespace warpemu::cuda
