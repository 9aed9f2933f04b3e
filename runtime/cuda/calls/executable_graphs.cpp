// The calls that make graphs executable, update them and launch them.
#include <algorithm>
#include <utility>

#include "runtime/cuda/graphs/plan.hpp"
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

Step& switchable_step(GraphExecHandle exec, NodeHandle node) {
  Step& step = step_of(exec, node);
  const NodeType type = type_of(step.operation);
  require(type == NodeType::kernel || type == NodeType::copy || type == NodeType::fill);
  return step;
}

constexpr std::uint64_t uploads = 2;

/// `CUgraphInstantiateResult`.
enum Outcome : std::uint8_t { success = 0, error = 1, has_cycle = 2, node_not_supported = 3, condition_unused = 5 };

Outcome check_conditionals(const Graph& graph, bool is_in_body = false) {
  for (const Condition& condition : graph.conditions) {
    if (!graph.is_steered_by(condition.word->address)) return condition_unused;
  }
  for (const Node* node : graph.nodes) {
    using enum NodeType;
    constexpr std::array allowed_in_body{kernel, copy, fill, NodeType::graph, empty, conditional};
    const NodeType type = type_of(node->operation);
    if (is_in_body && std::ranges::count(allowed_in_body, type) == 0) return node_not_supported;
    for (const ChildGraph& child : children_of(node->operation)) {
      const Outcome outcome = check_conditionals(*child.graph, is_in_body || type == conditional);
      if (outcome != success) return outcome;
    }
  }
  return success;
}

}  // namespace

Status cuGraphInstantiateWithParams(GraphExecHandle* exec, GraphHandle graph,
                                    InstantiateParameters* parameters) noexcept {
  constexpr std::uint64_t all_flags = 15;
  constexpr std::uint64_t is_launched_by_kernels = 4;
  if (parameters == nullptr) return Status::invalid_value;
  parameters->failed_node = NodeHandle::none;
  parameters->result = error;
  return with_context([&](Context&) {
    Graph& source = graph_of(graph);
    const std::uint64_t flags = parameters->flags;
    require(exec != nullptr && flags <= all_flags);
    refuse_if_unsafe_in_capture();
    if ((flags & is_launched_by_kernels) != 0) {
      require((flags & graph_frees_on_launch) == 0);
      refuse_loudly(Status::not_supported, "graphs that kernels launch are not supported");
    }
    require(!source.is_child && (find<GraphExec>(source.last_exec) == nullptr || !source.is_unique()),
            Status::not_supported);
    parameters->result = check_conditionals(source);
    if (parameters->result == condition_unused)
      refuse_loudly(Status::invalid_value, "a graph has a conditional handle that no node uses");
    if (parameters->result == node_not_supported)
      refuse_loudly(Status::invalid_value, "the body of a conditional node can only launch kernels, copy and fill");
    // That is all that a plan refuses.
    parameters->result = has_cycle;
    *exec = source.last_exec = publish(GraphExec{.plan = Plan(source), .flags = flags}).handle;
    parameters->result = success;
  });
}

Status cuGraphInstantiateWithFlags(GraphExecHandle* exec, GraphHandle graph, std::uint64_t flags) noexcept {
  // There is no stream to upload in.
  if ((flags & uploads) != 0) return Status::invalid_value;
  InstantiateParameters parameters{flags};
  return cuGraphInstantiateWithParams(exec, graph, &parameters);
}

Status cuGraphInstantiate_v2(GraphExecHandle* exec, GraphHandle graph, NodeHandle* failed_node, char* log,
                             std::size_t log_bytes) noexcept {
  offer(failed_node, NodeHandle::none);
  if (log_bytes != 0) offer(log, '\0');
  return cuGraphInstantiateWithFlags(exec, graph, 0);
}

Status cuGraphExecDestroy(GraphExecHandle exec) noexcept {
  return with_driver([&] {
    const GraphExec& found = exec_of(exec);
    refuse_if_unsafe_in_capture();
    revoke(found);
  });
}

Status cuGraphExecGetFlags(GraphExecHandle exec, std::uint64_t* flags) noexcept {
  return with_driver([&] { at(flags) = exec_of(exec).flags & ~uploads; });
}

Status cuGraphExecUpdate_v2(GraphExecHandle exec, GraphHandle graph, UpdateReport* report) noexcept {
  return with_driver([&] {
    at(report) = {UpdateResult::error};
    Plan& plan = exec_of(exec).plan;
    Plan next(graph_of(graph));
    *report = plan.compare(next);
    require(report->result == UpdateResult::success, Status::graph_update_failure);
    plan.take_operations(std::move(next));
  });
}

Status cuGraphExecUpdate(GraphExecHandle exec, GraphHandle graph, NodeHandle* failed_node,
                         UpdateResult* result) noexcept {
  UpdateReport report{UpdateResult::error};
  const Status status = cuGraphExecUpdate_v2(exec, graph, &report);
  offer(failed_node, report.node);
  offer(result, report.result);
  return status;
}

Status cuGraphNodeGetEnabled(GraphExecHandle exec, NodeHandle node, unsigned* is_enabled) noexcept {
  return with_driver([&] { at(is_enabled) = switchable_step(exec, node).is_enabled ? 1 : 0; });
}

Status cuGraphNodeSetEnabled(GraphExecHandle exec, NodeHandle node, unsigned is_enabled) noexcept {
  return with_driver([&] { switchable_step(exec, node).is_enabled = is_enabled != 0; });
}

Status cuGraphUpload(GraphExecHandle exec, StreamHandle stream) noexcept {
  return with_uncaptured_stream(stream, [&](Stream&) { std::ignore = exec_of(exec); });
}

Status cuGraphLaunch(GraphExecHandle exec, StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) { exec_of(exec).launch(found); });
}

}  // namespace warpemu::cuda
