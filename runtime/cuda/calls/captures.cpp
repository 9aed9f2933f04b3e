// The calls that capture streams into graphs.
#include <algorithm>
#include <utility>

#include "runtime/cuda/graphs/graph.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

void set_frontier(Stream& stream, std::span<const NodeHandle> nodes, const EdgeData* edges, bool replaces) {
  for (const NodeHandle node : nodes) std::ignore = stream.capture->graph->own(node);
  // The program may be handing back the very lists that it was shown.
  const std::vector<NodeHandle> given(nodes.begin(), nodes.end());
  std::vector<EdgeData> given_edges(nodes.size());
  if (edges != nullptr) std::copy_n(edges, nodes.size(), given_edges.begin());
  if (replaces) {
    stream.frontier.clear();
    stream.frontier_edges.clear();
  }
  stream.capture->join(stream, given, given_edges.data());
}

}  // namespace

Status cuStreamBeginCapture_v2(StreamHandle stream, CaptureMode mode) noexcept {
  return with_stream(stream, [&](Stream& found) { Capture::begin(found, mode, nullptr); });
}

Status cuStreamBeginCaptureToGraph(StreamHandle stream, GraphHandle graph, const NodeHandle* after,
                                   const EdgeData* edges, std::size_t count, CaptureMode mode) noexcept {
  return with_stream(stream, [&](Stream& found) {
    const std::shared_ptr<Graph> target = share<Graph>(graph, Status::invalid_value);
    require(!target->is_being_captured, Status::illegal_state);
    for (const NodeHandle node : at(after, count)) std::ignore = target->own(node);
    Capture::begin(found, mode, target);
    set_frontier(found, {after, count}, edges, true);
  });
}

Status cuStreamEndCapture(StreamHandle stream, GraphHandle* graph) noexcept {
  return with_stream(stream, [&](Stream& found) {
    offer(graph, GraphHandle::none);
    require(found.capture != nullptr, Status::illegal_state);
    offer(graph, found.capture->end(found));
  });
}

Status cuStreamGetCaptureInfo_v3(StreamHandle stream, CaptureStatus* status, std::uint64_t* id, GraphHandle* graph,
                                 const NodeHandle** after, const EdgeData** edges, std::size_t* count) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(!found.is_legacy() || !is_legacy_captured(*found.context), Status::capture_implicit);
    Capture* const capture = found.capture.get();
    at(status) = capture == nullptr   ? CaptureStatus::none
                 : capture->is_spoilt ? CaptureStatus::invalidated
                                      : CaptureStatus::active;
    if (*status != CaptureStatus::active) return;
    require(after != nullptr || edges == nullptr);
    const auto is_plain = [](const EdgeData& edge) { return edge == EdgeData{}; };
    require(after == nullptr || edges != nullptr || std::ranges::all_of(found.frontier_edges, is_plain),
            Status::lossy_query);
    offer(id, capture->id);
    offer(graph, capture->graph->handle);
    offer(after, found.frontier.data());
    offer(edges, found.frontier_edges.data());
    offer(count, found.frontier.size());
  });
}

Status cuStreamGetCaptureInfo_v2(StreamHandle stream, CaptureStatus* status, std::uint64_t* id, GraphHandle* graph,
                                 const NodeHandle** after, std::size_t* count) noexcept {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}

Status cuStreamGetCaptureInfo(StreamHandle stream, CaptureStatus* status, std::uint64_t* id) noexcept {
  return cuStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

Status cuStreamIsCapturing(StreamHandle stream, CaptureStatus* status) noexcept {
  return cuStreamGetCaptureInfo(stream, status, nullptr);
}

Status cuStreamUpdateCaptureDependencies_v2(StreamHandle stream, const NodeHandle* after, const EdgeData* edges,
                                            std::size_t count, unsigned replaces) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(found.capture != nullptr, Status::illegal_state);
    require(replaces <= 1);
    set_frontier(found, at(after, count), edges, replaces != 0);
  });
}

Status cuStreamUpdateCaptureDependencies(StreamHandle stream, const NodeHandle* after, std::size_t count,
                                         unsigned replaces) noexcept {
  return cuStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, replaces);
}

Status cuThreadExchangeStreamCaptureMode(CaptureMode* mode) noexcept {
  return with_driver([&] {
    require(at(mode) >= CaptureMode::global && *mode <= CaptureMode::relaxed);
    std::swap(*mode, thread_capture_mode());
  });
}

}  // namespace warpemu::cuda
