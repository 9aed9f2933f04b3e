// The calls that make graphs executable, update them and launch them.
#include <utility>

#include "runtime/cuda/graphs/plan.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

Step& switchable_step(GraphExecHandle exec, NodeHandle node) {
  Step& step = step_of(exec, node);
  const NodeType type = type_of(step.operation);
  require(type == NodeType::kernel || type == NodeType::copy || type == NodeType::fill);
  return step;
}

}  // namespace

Status cuGraphInstantiateWithFlags(GraphExecHandle* exec, GraphHandle graph, std::uint64_t flags) noexcept {
  constexpr std::uint64_t all_flags = 15;
  constexpr std::uint64_t is_launched_by_kernels = 4;
  return with_driver([&] {
    Graph& source = graph_of(graph);
    require(exec != nullptr && flags <= all_flags);
    if ((flags & is_launched_by_kernels) != 0)
      refuse_loudly(Status::not_supported, "graphs that kernels launch are not supported");
    require(find<GraphExec>(source.last_exec) == nullptr || !source.is_unique(), Status::not_supported);
    *exec = source.last_exec = publish(GraphExec{.plan = Plan(source), .flags = flags}).handle;
  });
}

Status cuGraphInstantiate_v2(GraphExecHandle* exec, GraphHandle graph, NodeHandle* failed_node, char* log,
                             std::size_t log_bytes) noexcept {
  offer(failed_node, NodeHandle::none);
  if (log_bytes != 0) offer(log, '\0');
  return cuGraphInstantiateWithFlags(exec, graph, 0);
}

Status cuGraphInstantiateWithParams(GraphExecHandle* exec, GraphHandle graph,
                                    InstantiateParameters* parameters) noexcept {
  if (parameters == nullptr) return Status::invalid_value;
  const Status status = cuGraphInstantiateWithFlags(exec, graph, parameters->flags);
  parameters->failed_node = NodeHandle::none;
  parameters->result = status == Status::success ? 0 : 1;
  return status;
}

Status cuGraphExecDestroy(GraphExecHandle exec) noexcept {
  return with_driver([&] { revoke(exec_of(exec)); });
}

Status cuGraphExecGetFlags(GraphExecHandle exec, std::uint64_t* flags) noexcept {
  constexpr std::uint64_t uploads = 2;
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
  return with_stream(stream, [&](Stream&) { std::ignore = exec_of(exec); });
}

Status cuGraphLaunch(GraphExecHandle exec, StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) { exec_of(exec).launch(found); });
}

}  // namespace warpemu::cuda
