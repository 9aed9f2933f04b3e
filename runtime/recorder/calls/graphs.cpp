// The calls that capture, instantiate, change and launch graphs.
#include <memory>

#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/recorder/recorder.hpp"
#include "runtime/recorder/shadow_graph.hpp"

namespace warpemu::cuda {
namespace {

using recorder::note;
using recorder::noting;
using recorder::own_default;
using recorder::Recorder;
using recorder::ShadowGraph;

/// Under the recorder's lock.
auto& shadows() { return immortal<std::map<GraphExecHandle, std::shared_ptr<ShadowGraph>>>(); }

Status instantiated(Status status, const GraphExecHandle* exec, GraphHandle graph) {
  return noting(status, [&](Recorder&) { shadows()[*exec] = std::make_shared<ShadowGraph>(graph); });
}

template <class Change>
Status changed(Status status, GraphExecHandle exec, const Change& change) {
  return noting(status, [&](Recorder&) {
    if (shadows().contains(exec)) change(*shadows()[exec]);
  });
}

/// `set` does to a node of the shadow what was done to `node`.
template <class Set>
Status mirrored(Status status, GraphExecHandle exec, NodeHandle node, const Set& set) {
  return changed(status, exec, [&](ShadowGraph& shadow) {
    const NodeHandle copy = shadow.copy_of(node);
    if (copy == NodeHandle::none || set(copy) != Status::success) shadow.spoil();
  });
}

/// It is counted first, so that no other thread's launch waits for the whole context and spoils it.
template <class Begin>
Status beginning_capture(const Begin& begin) {
  note([](Recorder& state) { ++state.captures; });
  const Status status = begin();
  if (status != Status::success) note([](Recorder& state) { --state.captures; });
  return status;
}

}  // namespace

Status cuStreamBeginCapture_v2(StreamHandle stream, CaptureMode mode) noexcept {
  return beginning_capture([&] { return PASS_ON(cuStreamBeginCapture_v2, stream, mode); });
}

Status cuStreamBeginCaptureToGraph(StreamHandle stream, GraphHandle graph, const NodeHandle* after,
                                   const EdgeData* edges, std::size_t count, CaptureMode mode) noexcept {
  return beginning_capture(
      [&] { return PASS_ON(cuStreamBeginCaptureToGraph, stream, graph, after, edges, count, mode); });
}

Status cuStreamEndCapture(StreamHandle stream, GraphHandle* graph) noexcept {
  const bool was_capturing = recorder::is_capturing(stream);
  const Status status = PASS_ON(cuStreamEndCapture, stream, graph);
  if (was_capturing && !recorder::is_capturing(stream)) {
    note([](Recorder& state) { state.captures -= state.captures > 0 ? 1 : 0; });
  }
  return status;
}

Status cuGraphInstantiate_v2(GraphExecHandle* exec, GraphHandle graph, NodeHandle* failed_node, char* log,
                             std::size_t log_bytes) noexcept {
  return instantiated(PASS_ON(cuGraphInstantiate_v2, exec, graph, failed_node, log, log_bytes), exec, graph);
}

Status cuGraphInstantiateWithFlags(GraphExecHandle* exec, GraphHandle graph, std::uint64_t flags) noexcept {
  return instantiated(PASS_ON(cuGraphInstantiateWithFlags, exec, graph, flags), exec, graph);
}

Status cuGraphInstantiateWithParams(GraphExecHandle* exec, GraphHandle graph,
                                    InstantiateParameters* parameters) noexcept {
  return instantiated(PASS_ON(cuGraphInstantiateWithParams, exec, graph, parameters), exec, graph);
}

Status cuGraphExecDestroy(GraphExecHandle exec) noexcept {
  note([&](Recorder&) { shadows().erase(exec); });
  return PASS_ON(cuGraphExecDestroy, exec);
}

Status cuGraphExecUpdate(GraphExecHandle exec, GraphHandle graph, NodeHandle* failed_node,
                         UpdateResult* result) noexcept {
  return changed(PASS_ON(cuGraphExecUpdate, exec, graph, failed_node, result), exec,
                 [&](ShadowGraph& shadow) { shadow.update(graph); });
}

Status cuGraphExecUpdate_v2(GraphExecHandle exec, GraphHandle graph, UpdateReport* report) noexcept {
  return changed(PASS_ON(cuGraphExecUpdate_v2, exec, graph, report), exec,
                 [&](ShadowGraph& shadow) { shadow.update(graph); });
}

Status cuGraphNodeSetEnabled(GraphExecHandle exec, NodeHandle node, unsigned is_enabled) noexcept {
  return changed(PASS_ON(cuGraphNodeSetEnabled, exec, node, is_enabled), exec,
                 [&](ShadowGraph& shadow) { shadow.enable(node, is_enabled != 0); });
}

Status cuGraphExecNodeSetParams(GraphExecHandle exec, NodeHandle node, NodeParameters* parameters) noexcept {
  return mirrored(PASS_ON(cuGraphExecNodeSetParams, exec, node, parameters), exec, node,
                  [&](NodeHandle copy) { return PASS_ON(cuGraphNodeSetParams, copy, parameters); });
}

Status cuGraphExecKernelNodeSetParams(GraphExecHandle exec, NodeHandle node,
                                      const KernelNodeParameters* kernel) noexcept {
  return mirrored(PASS_ON(cuGraphExecKernelNodeSetParams, exec, node, kernel), exec, node,
                  [&](NodeHandle copy) { return PASS_ON(cuGraphKernelNodeSetParams, copy, kernel); });
}

Status cuGraphExecKernelNodeSetParams_v2(GraphExecHandle exec, NodeHandle node,
                                         const KernelNodeParameters* kernel) noexcept {
  return mirrored(PASS_ON(cuGraphExecKernelNodeSetParams_v2, exec, node, kernel), exec, node,
                  [&](NodeHandle copy) { return PASS_ON(cuGraphKernelNodeSetParams_v2, copy, kernel); });
}

Status cuGraphExecMemcpyNodeSetParams(GraphExecHandle exec, NodeHandle node, const Copy3D* copy,
                                      ContextHandle context) noexcept {
  return mirrored(PASS_ON(cuGraphExecMemcpyNodeSetParams, exec, node, copy, context), exec, node,
                  [&](NodeHandle shadow) { return PASS_ON(cuGraphMemcpyNodeSetParams, shadow, copy); });
}

Status cuGraphExecMemsetNodeSetParams(GraphExecHandle exec, NodeHandle node, const Fill* fill,
                                      ContextHandle context) noexcept {
  return mirrored(PASS_ON(cuGraphExecMemsetNodeSetParams, exec, node, fill, context), exec, node,
                  [&](NodeHandle copy) { return PASS_ON(cuGraphMemsetNodeSetParams, copy, fill); });
}

Status cuGraphExecHostNodeSetParams(GraphExecHandle exec, NodeHandle node, const HostNodeParameters* host) noexcept {
  return mirrored(PASS_ON(cuGraphExecHostNodeSetParams, exec, node, host), exec, node,
                  [&](NodeHandle copy) { return PASS_ON(cuGraphHostNodeSetParams, copy, host); });
}

Status cuGraphExecChildGraphNodeSetParams(GraphExecHandle exec, NodeHandle node, GraphHandle child) noexcept {
  return changed(PASS_ON(cuGraphExecChildGraphNodeSetParams, exec, node, child), exec,
                 [](ShadowGraph& shadow) { shadow.spoil(); });
}

Status cuGraphLaunch(GraphExecHandle exec, StreamHandle stream) noexcept {
  std::shared_ptr<ShadowGraph> shadow;
  note([&](Recorder&) { shadow = shadows().contains(exec) ? shadows()[exec] : nullptr; });
  if (shadow && shadow->is_usable() && !recorder::is_capturing(stream)) return shadow->launch(stream);
  return Recorder::launch(
      {.config = {.stream = stream},
       .start = [&] { return PASS_ON(cuGraphLaunch, exec, stream); },
       .reason =
           "the recorder cannot take this graph apart: it has conditions, events or memory nodes, or a changed child"});
}

VARIANT cuStreamBeginCapture(StreamHandle stream) noexcept {
  return cuStreamBeginCapture_v2(stream, CaptureMode::global);
}

VARIANT cuStreamBeginCapture_v2_ptsz(StreamHandle stream, CaptureMode mode) noexcept {
  return cuStreamBeginCapture_v2(own_default(stream), mode);
}

VARIANT cuStreamBeginCaptureToGraph_ptsz(StreamHandle stream, GraphHandle graph, const NodeHandle* after,
                                         const EdgeData* edges, std::size_t count, CaptureMode mode) noexcept {
  return cuStreamBeginCaptureToGraph(own_default(stream), graph, after, edges, count, mode);
}

VARIANT cuStreamEndCapture_ptsz(StreamHandle stream, GraphHandle* graph) noexcept {
  return cuStreamEndCapture(own_default(stream), graph);
}

VARIANT cuGraphLaunch_ptsz(GraphExecHandle exec, StreamHandle stream) noexcept {
  return cuGraphLaunch(exec, own_default(stream));
}

VARIANT cuGraphInstantiateWithParams_ptsz(GraphExecHandle* exec, GraphHandle graph,
                                          InstantiateParameters* parameters) noexcept {
  using Function = decltype(cuGraphInstantiateWithParams);
  return instantiated(recorder::pass_on<Function>(__func__, exec, graph, parameters), exec, graph);
}

}  // namespace warpemu::cuda
