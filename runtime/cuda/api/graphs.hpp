// Graphs: their structure, their capture from streams, and their executable form.
#pragma once

#include "runtime/cuda/api/nodes.hpp"

namespace warpemu::cuda {

enum class CaptureMode : int { global = 0, thread = 1, relaxed = 2 };
enum class CaptureStatus : int { none = 0, active = 1, invalidated = 2 };

inline constexpr std::uint64_t graph_frees_on_launch = 1;

struct InstantiateParameters {
  std::uint64_t flags;
  StreamHandle upload_stream;
  NodeHandle failed_node;
  /// 0 for success, 1 for an error, 2 for a graph with a cycle.
  int result;
};

enum class UpdateResult : int {
  success = 0,
  error = 1,
  topology_changed = 2,
  node_type_changed = 3,
  function_changed = 4,
  parameters_changed = 5,
  not_supported = 6,
  attributes_changed = 8,
};

struct UpdateReport {
  UpdateResult result;
  NodeHandle node;
  NodeHandle predecessor;
};

enum class GraphMemoryAttribute : int {
  used_bytes = 0,
  most_used_bytes = 1,
  reserved_bytes = 2,
  most_reserved_bytes = 3
};

#pragma GCC visibility push(default)
extern "C" {

Status cuGraphCreate(GraphHandle* graph, unsigned flags) noexcept;
Status cuGraphDestroy(GraphHandle graph) noexcept;
Status cuGraphClone(GraphHandle* clone, GraphHandle graph) noexcept;
Status cuGraphNodeFindInClone(NodeHandle* node, NodeHandle original, GraphHandle clone) noexcept;
Status cuGraphDestroyNode(NodeHandle node) noexcept;
Status cuGraphGetNodes(GraphHandle graph, NodeHandle* nodes, std::size_t* count) noexcept;
Status cuGraphGetRootNodes(GraphHandle graph, NodeHandle* nodes, std::size_t* count) noexcept;
Status cuGraphGetEdges(GraphHandle graph, NodeHandle* from, NodeHandle* to, std::size_t* count) noexcept;
Status cuGraphGetEdges_v2(GraphHandle graph, NodeHandle* from, NodeHandle* to, EdgeData* edges,
                          std::size_t* count) noexcept;
Status cuGraphNodeGetDependencies(NodeHandle node, NodeHandle* nodes, std::size_t* count) noexcept;
Status cuGraphNodeGetDependencies_v2(NodeHandle node, NodeHandle* nodes, EdgeData* edges, std::size_t* count) noexcept;
Status cuGraphNodeGetDependentNodes(NodeHandle node, NodeHandle* nodes, std::size_t* count) noexcept;
Status cuGraphNodeGetDependentNodes_v2(NodeHandle node, NodeHandle* nodes, EdgeData* edges,
                                       std::size_t* count) noexcept;
Status cuGraphAddDependencies(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                              std::size_t count) noexcept;
Status cuGraphAddDependencies_v2(GraphHandle graph, const NodeHandle* from, const NodeHandle* to, const EdgeData* edges,
                                 std::size_t count) noexcept;
Status cuGraphRemoveDependencies(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                 std::size_t count) noexcept;
Status cuGraphRemoveDependencies_v2(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                    const EdgeData* edges, std::size_t count) noexcept;
Status cuGraphDebugDotPrint(GraphHandle graph, const char* path, unsigned flags) noexcept;

Status cuUserObjectCreate(UserObjectHandle* object, void* data, HostCallback destroy, unsigned references,
                          unsigned flags) noexcept;
Status cuUserObjectRetain(UserObjectHandle object, unsigned count) noexcept;
Status cuUserObjectRelease(UserObjectHandle object, unsigned count) noexcept;
Status cuGraphRetainUserObject(GraphHandle graph, UserObjectHandle object, unsigned count, unsigned flags) noexcept;
Status cuGraphReleaseUserObject(GraphHandle graph, UserObjectHandle object, unsigned count) noexcept;

Status cuGraphInstantiate_v2(GraphExecHandle* exec, GraphHandle graph, NodeHandle* failed_node, char* log,
                             std::size_t log_bytes) noexcept;
Status cuGraphInstantiateWithFlags(GraphExecHandle* exec, GraphHandle graph, std::uint64_t flags) noexcept;
Status cuGraphInstantiateWithParams(GraphExecHandle* exec, GraphHandle graph,
                                    InstantiateParameters* parameters) noexcept;
Status cuGraphExecDestroy(GraphExecHandle exec) noexcept;
Status cuGraphExecGetFlags(GraphExecHandle exec, std::uint64_t* flags) noexcept;
Status cuGraphExecUpdate(GraphExecHandle exec, GraphHandle graph, NodeHandle* failed_node,
                         UpdateResult* result) noexcept;
Status cuGraphExecUpdate_v2(GraphExecHandle exec, GraphHandle graph, UpdateReport* report) noexcept;
Status cuGraphNodeGetEnabled(GraphExecHandle exec, NodeHandle node, unsigned* is_enabled) noexcept;
Status cuGraphNodeSetEnabled(GraphExecHandle exec, NodeHandle node, unsigned is_enabled) noexcept;
Status cuGraphUpload(GraphExecHandle exec, StreamHandle stream) noexcept;
Status cuGraphLaunch(GraphExecHandle exec, StreamHandle stream) noexcept;

Status cuDeviceGetGraphMemAttribute(int device, GraphMemoryAttribute attribute, void* value) noexcept;
Status cuDeviceSetGraphMemAttribute(int device, GraphMemoryAttribute attribute, const void* value) noexcept;
Status cuDeviceGraphMemTrim(int device) noexcept;

Status cuStreamBeginCapture_v2(StreamHandle stream, CaptureMode mode) noexcept;
Status cuStreamBeginCaptureToGraph(StreamHandle stream, GraphHandle graph, const NodeHandle* after,
                                   const EdgeData* edges, std::size_t count, CaptureMode mode) noexcept;
Status cuStreamEndCapture(StreamHandle stream, GraphHandle* graph) noexcept;
Status cuStreamIsCapturing(StreamHandle stream, CaptureStatus* status) noexcept;
Status cuStreamGetCaptureInfo(StreamHandle stream, CaptureStatus* status, std::uint64_t* id) noexcept;
Status cuStreamGetCaptureInfo_v2(StreamHandle stream, CaptureStatus* status, std::uint64_t* id, GraphHandle* graph,
                                 const NodeHandle** after, std::size_t* count) noexcept;
Status cuStreamGetCaptureInfo_v3(StreamHandle stream, CaptureStatus* status, std::uint64_t* id, GraphHandle* graph,
                                 const NodeHandle** after, const EdgeData** edges, std::size_t* count) noexcept;
Status cuStreamUpdateCaptureDependencies(StreamHandle stream, const NodeHandle* after, std::size_t count,
                                         unsigned replaces) noexcept;
Status cuStreamUpdateCaptureDependencies_v2(StreamHandle stream, const NodeHandle* after, const EdgeData* edges,
                                            std::size_t count, unsigned replaces) noexcept;
Status cuThreadExchangeStreamCaptureMode(CaptureMode* mode) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
