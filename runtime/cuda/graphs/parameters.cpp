#include "runtime/cuda/graphs/parameters.hpp"

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

KernelLaunch launch_of(const KernelNodeParameters& kernel) {
  const bool has_function = kernel.function != FunctionHandle::none;
  const FunctionHandle handle = has_function ? kernel.function : kernel.kernel;
  require(handle != FunctionHandle::none);
  Context* const context =
      !has_function && kernel.context != ContextHandle::none ? &context_of(kernel.context) : nullptr;
  return {function_of(handle, context),
          handle,
          {kernel.grid, kernel.block, kernel.shared_bytes},
          kernel.arguments,
          kernel.extra};
}

KernelNodeParameters parameters_of(KernelLaunch& launch, Node& node) {
  node.argument_pointers = launch.argument_pointers();
  const LaunchGeometry& geometry = launch.geometry;
  return {.function = launch.given_handle,
          .grid = geometry.grid,
          .block = geometry.block,
          .shared_bytes = geometry.shared_bytes,
          .arguments = node.argument_pointers.data(),
          .kernel = launch.given_handle != launch.function ? launch.given_handle : FunctionHandle::none,
          .context = launch.context->handle};
}

}  // namespace

Operation operation_of(const NodeParameters& parameters) {
  switch (parameters.type) {
    case NodeType::kernel: return launch_of(parameters.kernel);
    case NodeType::copy: require(!Copy(parameters.copy.copy).is_empty()); return Copy(parameters.copy.copy);
    case NodeType::fill: require(CheckedFill(parameters.fill.fill).span != 0); return CheckedFill(parameters.fill.fill);
    case NodeType::host: return HostCall(parameters.host);
    case NodeType::graph: return ChildGraph{.graph = share<Graph>(parameters.child.graph, Status::invalid_value)};
    case NodeType::empty: return Nothing{};
    case NodeType::event_wait: return EventWait{share<Event>(parameters.event, Status::invalid_value)};
    case NodeType::event_record: return EventRecord{share<Event>(parameters.event, Status::invalid_value)};
    case NodeType::allocation: return GraphAllocation(parameters.allocation);
    case NodeType::free: return GraphFree(parameters.freed);
    case NodeType::memory_operations: return MemoryOperations(parameters.operations);
    case NodeType::conditional: return Conditional(parameters.conditional);
  }
  throw Refusal(Status::invalid_value);
}

void adopt_any_child(Operation& operation, const NodeParameters& parameters) {
  if (auto* conditional = std::get_if<Conditional>(&operation)) {
    for (ChildGraph& body : conditional->bodies) {
      body.graph = new_graph();
      body.graph->is_child = true;
      conditional->body_handles.push_back(body.graph->handle);
    }
  }
  auto* const child = std::get_if<ChildGraph>(&operation);
  if (child == nullptr) return;
  if (parameters.child.is_moved == 0) child->graph = clone(*child->graph);
  require(!child->graph->is_child && !child->graph->is_being_captured);
  child->graph->is_child = true;
}

NodeParameters parameters_of(Node& node) {
  NodeParameters parameters{.type = type_of(node.operation)};
  std::visit(Overloaded{[&](KernelLaunch& launch) { parameters.kernel = parameters_of(launch, node); },
                        [&](const Copy& copy) { parameters.copy = {.copy = copy.given}; },
                        [&](const CheckedFill& fill) { parameters.fill = {fill.given}; },
                        [&](const HostCall& call) { parameters.host = call.given; },
                        [&](const ChildGraph& child) { parameters.child = {child.graph->handle}; }, [&](Nothing) {},
                        [&](const EventWait& wait) { parameters.event = wait.event->handle; },
                        [&](const EventRecord& record) { parameters.event = record.event->handle; },
                        [&](const GraphAllocation& allocation) {
                          parameters.allocation = {allocation.properties, allocation.accesses.data(),
                                                   allocation.accesses.size(), allocation.region->bytes,
                                                   allocation.region->address};
                        },
                        [&](const Conditional& conditional) {
                          parameters.conditional = {conditional.condition, conditional.type,
                                                    static_cast<unsigned>(conditional.bodies.size()),
                                                    conditional.body_handles.data()};
                        },
                        [&](const GraphFree& free) { parameters.freed = free.address; },
                        [&](const MemoryOperations& batch) {
                          parameters.operations = {batch.context, static_cast<unsigned>(batch.operations.size()),
                                                   batch.operations.data()};
                        }},
             node.operation);
  return parameters;
}

}  // namespace warpemu::cuda
