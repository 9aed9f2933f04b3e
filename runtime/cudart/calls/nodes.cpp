// The nodes of graphs. Those of kernels, copies and fills need translating; the others are the driver's.
#include "runtime/cudart/calls/nodes.hpp"

#include <cstring>

#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cudart/copy_descriptions.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {

/// `cudaKernelNodeParams`.
struct KernelNode {
  const void* kernel;
  Dimensions grid;
  Dimensions block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct CopyNode {
  std::array<int, 4> reserved;
  BoxCopy copy;
};

/// `cudaGraphNodeParams`. The types that are not named here lie as in the driver's `NodeParameters`.
struct AnyNode {
  NodeType type;
  std::array<int, 3> reserved;
  union {
    std::array<std::uint64_t, 30> padding;
    KernelNode kernel;
    CopyNode copy;
    Fill fill;
    AllocationNodeParameters allocation;
    ConditionalNodeParameters conditional;
  };
};

namespace {

KernelNodeParameters kernel_of(const KernelNode* node) {
  const auto& [kernel, grid, block, shared_bytes, arguments, extra] = given(node);
  return {FunctionHandle::none, grid, block, shared_bytes, arguments, extra, find_kernel(kernel)};
}

Fill fill_of(const Fill* fill) { return given(fill); }

Copy3D box_of(const BoxCopy* copy) { return for_driver(given(copy)); }

NodeParameters parameters_of(const AnyNode* node) {
  static_assert(sizeof(AnyNode) == sizeof(NodeParameters));
  NodeParameters parameters;
  std::memcpy(&parameters, &given(node), sizeof parameters);
  switch (node->type) {
    case NodeType::kernel: parameters.kernel = kernel_of(&node->kernel); break;
    case NodeType::copy: parameters.copy = {{}, current_context(), box_of(&node->copy.copy)}; break;
    case NodeType::fill: parameters.fill = {node->fill, current_context()}; break;
    case NodeType::conditional: parameters.conditional.context = current_context(); break;
    default: break;
  }
  return parameters;
}

NodeParameters as_node(const KernelNodeParameters& kernel) { return {.type = NodeType::kernel, .kernel = kernel}; }
NodeParameters as_node(const Copy3D& copy) { return {.type = NodeType::copy, .copy = {{}, current_context(), copy}}; }
NodeParameters as_node(const Fill& fill) { return {.type = NodeType::fill, .fill = {fill, current_context()}}; }
NodeParameters as_node(const NodeParameters& parameters) { return parameters; }

/// The three calls that exist for each way to describe a node. `Describe` takes their last parameters.
template <auto Describe>
struct Node;

template <class Description, class... Parameters, Description (*Describe)(Parameters...)>
struct Node<Describe> {
  static Status add(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                    Parameters... arguments) {
    NodeParameters parameters = as_node(Describe(arguments...));
    return cuGraphAddNode(node, graph, after, count, &parameters);
  }

  static Status set(NodeHandle node, Parameters... arguments) {
    NodeParameters parameters = as_node(Describe(arguments...));
    return cuGraphNodeSetParams(node, &parameters);
  }

  static Status update(GraphExecHandle exec, NodeHandle node, Parameters... arguments) {
    NodeParameters parameters = as_node(Describe(arguments...));
    return cuGraphExecNodeSetParams(exec, node, &parameters);
  }
};

Status get_kernel(NodeHandle node, KernelNode* description) {
  KernelNodeParameters found{};
  check(cuGraphKernelNodeGetParams_v2(node, &found));
  const FunctionHandle kernel = found.kernel != FunctionHandle::none ? found.kernel : found.function;
  given(description) = {address_of(kernel), found.grid, found.block, found.shared_bytes, found.arguments, found.extra};
  return Status::success;
}

Status get_copy(NodeHandle node, BoxCopy* description) {
  Copy3D found{};
  check(cuGraphMemcpyNodeGetParams(node, &found));
  given(description) = for_runtime(found);
  return Status::success;
}

Status create_condition(DeviceAddress* condition, GraphHandle graph, unsigned initial_value, unsigned flags) {
  return cuGraphConditionalHandleCreate(condition, graph, current_context(), initial_value, flags);
}

}  // namespace

Status add_node(NodeHandle* node, GraphHandle graph, const NodeHandle* after, const EdgeData* edges, std::size_t count,
                AnyNode* parameters) {
  NodeParameters translated = parameters_of(parameters);
  check(cuGraphAddNode_v2(node, graph, after, edges, count, &translated));
  if (parameters->type == NodeType::allocation) parameters->allocation.address = translated.allocation.address;
  if (parameters->type == NodeType::conditional) parameters->conditional.bodies = translated.conditional.bodies;
  return Status::success;
}

EXPORT(cudaGraphNodeSetParams, Node<parameters_of>::set);
EXPORT(cudaGraphExecNodeSetParams, Node<parameters_of>::update);
EXPORT(cudaGraphConditionalHandleCreate, create_condition);
EXPORT(cudaGraphNodeGetType, cuGraphNodeGetType);
EXPORT(cudaGraphNodeGetEnabled, cuGraphNodeGetEnabled);
EXPORT(cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled);
EXPORT(cudaGraphDestroyNode, cuGraphDestroyNode);
EXPORT(cudaGraphAddEmptyNode, cuGraphAddEmptyNode);

EXPORT(cudaGraphAddKernelNode, Node<kernel_of>::add);
EXPORT(cudaGraphKernelNodeGetParams, get_kernel);
EXPORT(cudaGraphKernelNodeSetParams, Node<kernel_of>::set);
EXPORT(cudaGraphExecKernelNodeSetParams, Node<kernel_of>::update);
EXPORT(cudaGraphKernelNodeGetAttribute, cuGraphKernelNodeGetAttribute);
EXPORT(cudaGraphKernelNodeSetAttribute, cuGraphKernelNodeSetAttribute);
EXPORT(cudaGraphKernelNodeCopyAttributes, cuGraphKernelNodeCopyAttributes);

EXPORT(cudaGraphAddMemcpyNode, Node<box_of>::add);
EXPORT(cudaGraphAddMemcpyNode1D, Node<linear_copy>::add);
EXPORT(cudaGraphAddMemcpyNodeToSymbol, Node<copy_to_symbol>::add);
EXPORT(cudaGraphAddMemcpyNodeFromSymbol, Node<copy_from_symbol>::add);
EXPORT(cudaGraphMemcpyNodeGetParams, get_copy);
EXPORT(cudaGraphMemcpyNodeSetParams, Node<box_of>::set);
EXPORT(cudaGraphMemcpyNodeSetParams1D, Node<linear_copy>::set);
EXPORT(cudaGraphMemcpyNodeSetParamsToSymbol, Node<copy_to_symbol>::set);
EXPORT(cudaGraphMemcpyNodeSetParamsFromSymbol, Node<copy_from_symbol>::set);
EXPORT(cudaGraphExecMemcpyNodeSetParams, Node<box_of>::update);
EXPORT(cudaGraphExecMemcpyNodeSetParams1D, Node<linear_copy>::update);
EXPORT(cudaGraphExecMemcpyNodeSetParamsToSymbol, Node<copy_to_symbol>::update);
EXPORT(cudaGraphExecMemcpyNodeSetParamsFromSymbol, Node<copy_from_symbol>::update);

EXPORT(cudaGraphAddMemsetNode, Node<fill_of>::add);
EXPORT(cudaGraphMemsetNodeGetParams, cuGraphMemsetNodeGetParams);
EXPORT(cudaGraphMemsetNodeSetParams, Node<fill_of>::set);
EXPORT(cudaGraphExecMemsetNodeSetParams, Node<fill_of>::update);

EXPORT(cudaGraphAddHostNode, cuGraphAddHostNode);
EXPORT(cudaGraphHostNodeGetParams, cuGraphHostNodeGetParams);
EXPORT(cudaGraphHostNodeSetParams, cuGraphHostNodeSetParams);
EXPORT(cudaGraphExecHostNodeSetParams, cuGraphExecHostNodeSetParams);

EXPORT(cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode);
EXPORT(cudaGraphChildGraphNodeGetGraph, cuGraphChildGraphNodeGetGraph);
EXPORT(cudaGraphExecChildGraphNodeSetParams, cuGraphExecChildGraphNodeSetParams);

EXPORT(cudaGraphAddEventRecordNode, cuGraphAddEventRecordNode);
EXPORT(cudaGraphEventRecordNodeGetEvent, cuGraphEventRecordNodeGetEvent);
EXPORT(cudaGraphEventRecordNodeSetEvent, cuGraphEventRecordNodeSetEvent);
EXPORT(cudaGraphExecEventRecordNodeSetEvent, cuGraphExecEventRecordNodeSetEvent);

EXPORT(cudaGraphAddEventWaitNode, cuGraphAddEventWaitNode);
EXPORT(cudaGraphEventWaitNodeGetEvent, cuGraphEventWaitNodeGetEvent);
EXPORT(cudaGraphEventWaitNodeSetEvent, cuGraphEventWaitNodeSetEvent);
EXPORT(cudaGraphExecEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent);

EXPORT(cudaGraphAddMemAllocNode, cuGraphAddMemAllocNode);
EXPORT(cudaGraphMemAllocNodeGetParams, cuGraphMemAllocNodeGetParams);
EXPORT(cudaGraphAddMemFreeNode, cuGraphAddMemFreeNode);
EXPORT(cudaGraphMemFreeNodeGetParams, cuGraphMemFreeNodeGetParams);

}  // namespace warpemu::cudart
