// The calls that add, read and change nodes. Those for one type of node are all written with the three general ones.
#include <cstring>
#include <utility>

#include "runtime/cuda/graphs/parameters.hpp"
#include "runtime/cuda/graphs/plan.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

// From what a call for one type is given to the general parameters. These may refuse.

NodeParameters general(const KernelNodeParameters* kernel) { return {.type = NodeType::kernel, .kernel = at(kernel)}; }
NodeParameters general(const Copy3D* copy) { return {.type = NodeType::copy, .copy = {.copy = at(copy)}}; }
NodeParameters general(const Fill* fill) { return {.type = NodeType::fill, .fill = {at(fill)}}; }
NodeParameters general(const HostNodeParameters* host) { return {.type = NodeType::host, .host = at(host)}; }
NodeParameters general(GraphHandle child) { return {.type = NodeType::graph, .child = {child}}; }
NodeParameters general(const OperationsNodeParameters* batch) {
  return {.type = NodeType::memory_operations, .operations = at(batch)};
}
NodeParameters general(const NodeParameters& parameters) { return parameters; }

NodeParameters recording(EventHandle event) { return {.type = NodeType::event_record, .event = event}; }
NodeParameters awaiting(EventHandle event) { return {.type = NodeType::event_wait, .event = event}; }

/// Before CUDA 12, the parameters of a kernel ended here.
constexpr std::size_t old_kernel_bytes = offsetof(KernelNodeParameters, kernel);

struct OldKernel {
  const KernelNodeParameters* start;
};

NodeParameters general(OldKernel old) {
  KernelNodeParameters kernel{};
  std::memcpy(&kernel, &at(old.start), old_kernel_bytes);
  return general(&kernel);
}

template <class Given>
Status add(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
           const Given& given) noexcept {
  return guarded([&] {
    NodeParameters parameters = general(given);
    check(cuGraphAddNode(node, graph, after, count, &parameters));
  });
}

template <class Given>
Status set(NodeHandle node, const Given& given) noexcept {
  return guarded([&] {
    NodeParameters parameters = general(given);
    check(cuGraphNodeSetParams(node, &parameters));
  });
}

template <class Given>
Status set(GraphExecHandle exec, NodeHandle node, const Given& given) noexcept {
  return guarded([&] {
    NodeParameters parameters = general(given);
    check(cuGraphExecNodeSetParams(exec, node, &parameters));
  });
}

template <class Result, class Pick>
Status read(NodeHandle node, NodeType type, Result* result, Pick pick) noexcept {
  return with_driver([&] {
    const NodeParameters parameters = parameters_of(node_of(node));
    require(parameters.type == type);
    at(result) = std::invoke(pick, parameters);
  });
}

KernelLaunch& launch_of(NodeHandle node) { return at(std::get_if<KernelLaunch>(&node_of(node).operation)); }

/// The attributes of a kernel's node stay when its parameters change.
Operation successor_of(const Operation& now, const NodeParameters& parameters) {
  require(parameters.type == type_of(now) && parameters.type != NodeType::allocation &&
          parameters.type != NodeType::free && parameters.type != NodeType::conditional);
  Operation next = operation_of(parameters);
  if (auto* launch = std::get_if<KernelLaunch>(&next))
    launch->set_attributes(std::get<KernelLaunch>(now).geometry.attributes);
  return next;
}

}  // namespace

Status cuGraphAddNode_v2(NodeHandle* node, GraphHandle graph, const NodeHandle* after, const EdgeData* edges,
                         std::size_t count, NodeParameters* parameters) noexcept {
  return with_driver([&] {
    Graph& target = graph_of(graph);
    require(node != nullptr && !(at(parameters).type == NodeType::graph && parameters->child.graph == graph));
    Operation operation = operation_of(*parameters);
    adopt_any_child(operation, *parameters);
    Node& added = target.add(std::move(operation), at(after, count), edges);
    *node = added.handle;
    if (parameters->type == NodeType::allocation)
      parameters->allocation.address = parameters_of(added).allocation.address;
    if (parameters->type == NodeType::conditional)
      parameters->conditional.bodies = parameters_of(added).conditional.bodies;
  });
}

Status cuGraphAddNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                      NodeParameters* parameters) noexcept {
  return cuGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

Status cuGraphNodeSetParams(NodeHandle node, NodeParameters* parameters) noexcept {
  return with_driver([&] {
    Node& found = node_of(node);
    Operation operation = successor_of(found.operation, at(parameters));
    adopt_any_child(operation, *parameters);
    replace_operation(found, std::move(operation));
  });
}

Status cuGraphExecNodeSetParams(GraphExecHandle exec, NodeHandle node, NodeParameters* parameters) noexcept {
  return with_driver([&] {
    Step& step = step_of(exec, node);
    step.update(successor_of(step.operation, at(parameters)));
  });
}

Status cuGraphNodeGetType(NodeHandle node, NodeType* type) noexcept {
  return with_driver([&] { at(type) = type_of(node_of(node).operation); });
}

Status cuGraphKernelNodeGetAttribute(NodeHandle node, LaunchAttributeId id, LaunchAttributeValue* value) noexcept {
  return with_driver([&] { at(value) = launch_of(node).geometry.attributes.get(id, Holder::node); });
}

Status cuGraphKernelNodeSetAttribute(NodeHandle node, LaunchAttributeId id,
                                     const LaunchAttributeValue* value) noexcept {
  return with_driver([&] {
    LaunchAttributes attributes = launch_of(node).geometry.attributes;
    attributes.set(id, at(value), Holder::node);
    launch_of(node).set_attributes(attributes);
  });
}

Status cuGraphKernelNodeCopyAttributes(NodeHandle to, NodeHandle from) noexcept {
  return with_driver([&] { launch_of(to).set_attributes(launch_of(from).geometry.attributes); });
}

Status cuGraphKernelNodeGetParams(NodeHandle node, KernelNodeParameters* kernel) noexcept {
  return guarded([&] {
    KernelNodeParameters whole{};
    check(cuGraphKernelNodeGetParams_v2(node, &whole));
    std::memcpy(&at(kernel), &whole, old_kernel_bytes);
  });
}

Status cuGraphAddMemAllocNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                              AllocationNodeParameters* allocation) noexcept {
  return guarded([&] {
    NodeParameters parameters{.type = NodeType::allocation, .allocation = at(allocation)};
    check(cuGraphAddNode(node, graph, after, count, &parameters));
    allocation->address = parameters.allocation.address;
  });
}

Status cuGraphAddEmptyNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count) noexcept {
  return add(node, graph, after, count, NodeParameters{NodeType::empty});
}

Status cuGraphAddKernelNode_v2(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                               const KernelNodeParameters* kernel) noexcept {
  return add(node, graph, after, count, kernel);
}

Status cuGraphKernelNodeGetParams_v2(NodeHandle node, KernelNodeParameters* kernel) noexcept {
  return read(node, NodeType::kernel, kernel, &NodeParameters::kernel);
}

Status cuGraphKernelNodeSetParams_v2(NodeHandle node, const KernelNodeParameters* kernel) noexcept {
  return set(node, kernel);
}

Status cuGraphExecKernelNodeSetParams_v2(GraphExecHandle exec, NodeHandle node,
                                         const KernelNodeParameters* kernel) noexcept {
  return set(exec, node, kernel);
}

Status cuGraphAddKernelNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                            const KernelNodeParameters* kernel) noexcept {
  return add(node, graph, after, count, OldKernel{kernel});
}

Status cuGraphKernelNodeSetParams(NodeHandle node, const KernelNodeParameters* kernel) noexcept {
  return set(node, OldKernel{kernel});
}

Status cuGraphExecKernelNodeSetParams(GraphExecHandle exec, NodeHandle node,
                                      const KernelNodeParameters* kernel) noexcept {
  return set(exec, node, OldKernel{kernel});
}

Status cuGraphAddMemcpyNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                            const Copy3D* copy, ContextHandle /*context*/) noexcept {
  return add(node, graph, after, count, copy);
}

Status cuGraphMemcpyNodeGetParams(NodeHandle node, Copy3D* copy) noexcept {
  return read(node, NodeType::copy, copy, [](const NodeParameters& all) { return all.copy.copy; });
}

Status cuGraphMemcpyNodeSetParams(NodeHandle node, const Copy3D* copy) noexcept { return set(node, copy); }

Status cuGraphExecMemcpyNodeSetParams(GraphExecHandle exec, NodeHandle node, const Copy3D* copy,
                                      ContextHandle /*context*/) noexcept {
  return set(exec, node, copy);
}

Status cuGraphAddMemsetNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                            const Fill* fill, ContextHandle /*context*/) noexcept {
  return add(node, graph, after, count, fill);
}

Status cuGraphMemsetNodeGetParams(NodeHandle node, Fill* fill) noexcept {
  return read(node, NodeType::fill, fill, [](const NodeParameters& all) { return all.fill.fill; });
}

Status cuGraphMemsetNodeSetParams(NodeHandle node, const Fill* fill) noexcept { return set(node, fill); }

Status cuGraphExecMemsetNodeSetParams(GraphExecHandle exec, NodeHandle node, const Fill* fill,
                                      ContextHandle /*context*/) noexcept {
  return set(exec, node, fill);
}

Status cuGraphAddHostNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                          const HostNodeParameters* host) noexcept {
  return add(node, graph, after, count, host);
}

Status cuGraphHostNodeGetParams(NodeHandle node, HostNodeParameters* host) noexcept {
  return read(node, NodeType::host, host, &NodeParameters::host);
}

Status cuGraphHostNodeSetParams(NodeHandle node, const HostNodeParameters* host) noexcept { return set(node, host); }

Status cuGraphExecHostNodeSetParams(GraphExecHandle exec, NodeHandle node, const HostNodeParameters* host) noexcept {
  return set(exec, node, host);
}

Status cuGraphAddBatchMemOpNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                                const OperationsNodeParameters* operations) noexcept {
  return add(node, graph, after, count, operations);
}

Status cuGraphBatchMemOpNodeGetParams(NodeHandle node, OperationsNodeParameters* operations) noexcept {
  return read(node, NodeType::memory_operations, operations, &NodeParameters::operations);
}

Status cuGraphBatchMemOpNodeSetParams(NodeHandle node, const OperationsNodeParameters* operations) noexcept {
  return set(node, operations);
}

Status cuGraphExecBatchMemOpNodeSetParams(GraphExecHandle exec, NodeHandle node,
                                          const OperationsNodeParameters* operations) noexcept {
  return set(exec, node, operations);
}

Status cuGraphAddChildGraphNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                                GraphHandle child) noexcept {
  return add(node, graph, after, count, child);
}

Status cuGraphChildGraphNodeGetGraph(NodeHandle node, GraphHandle* child) noexcept {
  return read(node, NodeType::graph, child, [](const NodeParameters& all) { return all.child.graph; });
}

Status cuGraphExecChildGraphNodeSetParams(GraphExecHandle exec, NodeHandle node, GraphHandle child) noexcept {
  return set(exec, node, child);
}

Status cuGraphAddEventRecordNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                                 EventHandle event) noexcept {
  return add(node, graph, after, count, recording(event));
}

Status cuGraphEventRecordNodeGetEvent(NodeHandle node, EventHandle* event) noexcept {
  return read(node, NodeType::event_record, event, &NodeParameters::event);
}

Status cuGraphEventRecordNodeSetEvent(NodeHandle node, EventHandle event) noexcept {
  return set(node, recording(event));
}

Status cuGraphExecEventRecordNodeSetEvent(GraphExecHandle exec, NodeHandle node, EventHandle event) noexcept {
  return set(exec, node, recording(event));
}

Status cuGraphAddEventWaitNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                               EventHandle event) noexcept {
  return add(node, graph, after, count, awaiting(event));
}

Status cuGraphEventWaitNodeGetEvent(NodeHandle node, EventHandle* event) noexcept {
  return read(node, NodeType::event_wait, event, &NodeParameters::event);
}

Status cuGraphEventWaitNodeSetEvent(NodeHandle node, EventHandle event) noexcept { return set(node, awaiting(event)); }

Status cuGraphExecEventWaitNodeSetEvent(GraphExecHandle exec, NodeHandle node, EventHandle event) noexcept {
  return set(exec, node, awaiting(event));
}

Status cuGraphMemAllocNodeGetParams(NodeHandle node, AllocationNodeParameters* allocation) noexcept {
  return read(node, NodeType::allocation, allocation, &NodeParameters::allocation);
}

Status cuGraphAddMemFreeNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after, std::size_t count,
                             DeviceAddress address) noexcept {
  return add(node, graph, after, count, NodeParameters{.type = NodeType::free, .freed = address});
}

Status cuGraphMemFreeNodeGetParams(NodeHandle node, DeviceAddress* address) noexcept {
  return read(node, NodeType::free, address, &NodeParameters::freed);
}

}  // namespace warpemu::cuda
