// The nodes of graphs.
#pragma once

#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/api/memory.hpp"
#include "runtime/cuda/api/streams.hpp"

namespace warpemu::cuda {

enum class NodeType : int {
  kernel = 0,
  copy = 1,
  fill = 2,
  host = 3,
  graph = 4,
  empty = 5,
  event_wait = 6,
  event_record = 7,
  allocation = 10,
  free = 11,
  memory_operations = 12,
  conditional = 13,
};

struct KernelNodeParameters {
  FunctionHandle function;
  Dimensions grid;
  Dimensions block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
  /// Counts when there is no `function`. The calls without `_v2` have neither this nor the context.
  FunctionHandle kernel;
  ContextHandle context;
};

struct CopyNodeParameters {
  std::array<int, 2> reserved;
  ContextHandle context;
  Copy3D copy;
};

struct FillNodeParameters {
  Fill fill;
  ContextHandle context;
};

struct HostNodeParameters {
  HostCallback function;
  void* data;
};

struct ChildNodeParameters {
  GraphHandle graph;
  /// Otherwise the node gets a clone.
  int is_moved;
};

struct AllocationNodeParameters {
  PoolProperties pool;
  const Access* accesses;
  std::size_t access_count;
  std::size_t bytes;
  DeviceAddress address;  ///< A result.
};

struct OperationsNodeParameters {
  ContextHandle context;
  unsigned count;
  const MemoryOperation* operations;
  unsigned flags;
};

/// `if`, `while` and `switch`.
enum class ConditionalType : int { branch = 0, repeat = 1, choose = 2 };

struct ConditionalNodeParameters {
  /// The program takes it for a handle. It is the word that `cudaGraphSetConditional` writes.
  DeviceAddress condition;
  ConditionalType type;
  unsigned body_count;
  const GraphHandle* bodies;  ///< A result.
  ContextHandle context;
};

struct NodeParameters {
  NodeType type;
  std::array<int, 3> reserved;
  union {
    std::array<std::uint64_t, 30> padding;
    KernelNodeParameters kernel;
    CopyNodeParameters copy;
    FillNodeParameters fill;
    HostNodeParameters host;
    ChildNodeParameters child;
    EventHandle event;
    AllocationNodeParameters allocation;
    DeviceAddress freed;
    OperationsNodeParameters operations;
    ConditionalNodeParameters conditional;
  };
};

/// Zero for an ordinary edge. The others only allow a node to start early.
using EdgeData = std::array<std::uint8_t, 8>;

#pragma GCC visibility push(default)
extern "C" {

Status cuGraphAddNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                      NodeParameters* parameters) noexcept;
Status cuGraphAddNode_v2(NodeHandle* node, GraphHandle graph, const NodeHandle* after, const EdgeData* edges,
                         std::size_t count, NodeParameters* parameters) noexcept;
Status cuGraphNodeSetParams(NodeHandle node, NodeParameters* parameters) noexcept;
Status cuGraphExecNodeSetParams(GraphExecHandle exec, NodeHandle node, NodeParameters* parameters) noexcept;
Status cuGraphConditionalHandleCreate(DeviceAddress* condition, GraphHandle graph, ContextHandle context,
                                      unsigned initial_value, unsigned is_reset) noexcept;
Status cuGraphNodeGetType(NodeHandle node, NodeType* type) noexcept;
Status cuGraphAddEmptyNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count) noexcept;

Status cuGraphAddKernelNode_v2(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                               const KernelNodeParameters* kernel) noexcept;
Status cuGraphKernelNodeGetParams_v2(NodeHandle node, KernelNodeParameters* kernel) noexcept;
Status cuGraphKernelNodeSetParams_v2(NodeHandle node, const KernelNodeParameters* kernel) noexcept;
Status cuGraphExecKernelNodeSetParams_v2(GraphExecHandle exec, NodeHandle node,
                                         const KernelNodeParameters* kernel) noexcept;
decltype(cuGraphAddKernelNode_v2) cuGraphAddKernelNode;
decltype(cuGraphKernelNodeGetParams_v2) cuGraphKernelNodeGetParams;
decltype(cuGraphKernelNodeSetParams_v2) cuGraphKernelNodeSetParams;
decltype(cuGraphExecKernelNodeSetParams_v2) cuGraphExecKernelNodeSetParams;
Status cuGraphKernelNodeGetAttribute(NodeHandle node, LaunchAttributeId id, LaunchAttributeValue* value) noexcept;
Status cuGraphKernelNodeSetAttribute(NodeHandle node, LaunchAttributeId id, const LaunchAttributeValue* value) noexcept;
Status cuGraphKernelNodeCopyAttributes(NodeHandle to, NodeHandle from) noexcept;

Status cuGraphAddMemcpyNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                            const Copy3D* copy, ContextHandle context) noexcept;
Status cuGraphMemcpyNodeGetParams(NodeHandle node, Copy3D* copy) noexcept;
Status cuGraphMemcpyNodeSetParams(NodeHandle node, const Copy3D* copy) noexcept;
Status cuGraphExecMemcpyNodeSetParams(GraphExecHandle exec, NodeHandle node, const Copy3D* copy,
                                      ContextHandle context) noexcept;

Status cuGraphAddMemsetNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                            const Fill* fill, ContextHandle context) noexcept;
Status cuGraphMemsetNodeGetParams(NodeHandle node, Fill* fill) noexcept;
Status cuGraphMemsetNodeSetParams(NodeHandle node, const Fill* fill) noexcept;
Status cuGraphExecMemsetNodeSetParams(GraphExecHandle exec, NodeHandle node, const Fill* fill,
                                      ContextHandle context) noexcept;

Status cuGraphAddHostNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                          const HostNodeParameters* host) noexcept;
Status cuGraphHostNodeGetParams(NodeHandle node, HostNodeParameters* host) noexcept;
Status cuGraphHostNodeSetParams(NodeHandle node, const HostNodeParameters* host) noexcept;
Status cuGraphExecHostNodeSetParams(GraphExecHandle exec, NodeHandle node, const HostNodeParameters* host) noexcept;

Status cuGraphAddChildGraphNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                                GraphHandle child) noexcept;
Status cuGraphChildGraphNodeGetGraph(NodeHandle node, GraphHandle* child) noexcept;
Status cuGraphExecChildGraphNodeSetParams(GraphExecHandle exec, NodeHandle node, GraphHandle child) noexcept;

Status cuGraphAddEventRecordNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                                 EventHandle event) noexcept;
Status cuGraphEventRecordNodeGetEvent(NodeHandle node, EventHandle* event) noexcept;
Status cuGraphEventRecordNodeSetEvent(NodeHandle node, EventHandle event) noexcept;
Status cuGraphExecEventRecordNodeSetEvent(GraphExecHandle exec, NodeHandle node, EventHandle event) noexcept;

Status cuGraphAddEventWaitNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                               EventHandle event) noexcept;
Status cuGraphEventWaitNodeGetEvent(NodeHandle node, EventHandle* event) noexcept;
Status cuGraphEventWaitNodeSetEvent(NodeHandle node, EventHandle event) noexcept;
Status cuGraphExecEventWaitNodeSetEvent(GraphExecHandle exec, NodeHandle node, EventHandle event) noexcept;

Status cuGraphAddMemAllocNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                              AllocationNodeParameters* allocation) noexcept;
Status cuGraphMemAllocNodeGetParams(NodeHandle node, AllocationNodeParameters* allocation) noexcept;
Status cuGraphAddMemFreeNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                             DeviceAddress address) noexcept;
Status cuGraphMemFreeNodeGetParams(NodeHandle node, DeviceAddress* address) noexcept;

Status cuGraphAddBatchMemOpNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                                const OperationsNodeParameters* operations) noexcept;
Status cuGraphBatchMemOpNodeGetParams(NodeHandle node, OperationsNodeParameters* operations) noexcept;
Status cuGraphBatchMemOpNodeSetParams(NodeHandle node, const OperationsNodeParameters* operations) noexcept;
Status cuGraphExecBatchMemOpNodeSetParams(GraphExecHandle exec, NodeHandle node,
                                          const OperationsNodeParameters* operations) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
