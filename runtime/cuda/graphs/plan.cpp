#include "runtime/cuda/graphs/plan.hpp"

#include <algorithm>
#include <utility>

#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

/// A launch is submitted whole, so the scheduler's own limit on a stream's length does not bound it.
constexpr std::size_t steps_between_milestones = 16384;

Plan* child_of(const Operation& operation) {
  const auto* child = std::get_if<ChildGraph>(&operation);
  return child != nullptr ? child->plan.get() : nullptr;
}

Operation snapshot_of(const Operation& operation) {
  const auto* child = std::get_if<ChildGraph>(&operation);
  return child != nullptr ? ChildGraph{.plan = std::make_shared<Plan>(*child->graph)} : operation;
}

/// What keeps `now` from becoming `next`, short of a child graph's contents.
UpdateResult obstacle_between(const Operation& now, const Operation& next) {
  if (now.index() != next.index()) return UpdateResult::node_type_changed;
  if (const auto* launch = std::get_if<KernelLaunch>(&now)) {
    if (launch->context != std::get<KernelLaunch>(next).context) return UpdateResult::parameters_changed;
  } else if (const auto* copy = std::get_if<Copy>(&now)) {
    const auto& other = std::get<Copy>(next);
    const auto is_on_device = [](const Copy::Side& side) { return side.residence == Residence::device; };
    if (is_on_device(copy->from) != is_on_device(other.from) || is_on_device(copy->to) != is_on_device(other.to)) {
      return UpdateResult::parameters_changed;
    }
  }
  return UpdateResult::success;
}

Ticket submit_plan(const Plan& plan, Slot slot) {
  const Ticket start = submit_marker(slot);
  std::vector<Ticket> tickets(plan.steps.size());
  std::vector<Ticket> after;
  std::vector<Ticket> ends{start};
  for (const std::uint32_t index : plan.order) {
    const Step& step = plan.steps[index];
    after.assign(step.after.empty() ? 1 : 0, start);
    for (const std::uint32_t predecessor : step.after) after.push_back(tickets[predecessor]);
    const Slot own{no_stream, after};
    tickets[index] = step.is_enabled
                         ? std::visit([&](const auto& operation) { return submit(operation, own); }, step.operation)
                         : submit_marker(own);
    if (step.is_last) ends.push_back(tickets[index]);
  }
  if (plan.user_objects.empty() && plan.allocations.empty()) return submit_marker({slot.stream, ends});
  return keep_until({slot.stream, ends},
                    std::make_shared<std::pair<std::vector<UserReference>, std::vector<std::shared_ptr<Region>>>>(
                        plan.user_objects, plan.allocations));
}

}  // namespace

Plan::Plan(const Graph& graph) : size(graph.nodes.size()) {
  for (const auto& [handle, share] : graph.user_objects) user_objects.push_back(share.object);
  for (const Node* node : graph.nodes) indices.emplace(node->handle, indices.size());
  std::vector<std::size_t> blockers;
  for (const Node* node : graph.nodes) {
    if (node->dependencies.empty()) order.push_back(indices[node->handle]);
    blockers.push_back(node->dependencies.size());
    Step& step = steps.emplace_back(
        Step{.node = node->handle, .operation = snapshot_of(node->operation), .is_last = node->dependents.empty()});
    for (const Edge& edge : node->dependencies) step.after.push_back(indices[edge.node->handle]);
    if (const auto* allocation = std::get_if<GraphAllocation>(&step.operation))
      allocations.push_back(allocation->region);
    if (const Plan* child = child_of(step.operation)) {
      allocations.insert(allocations.end(), child->allocations.begin(), child->allocations.end());
      size += child->size;
    }
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const Edge& edge : graph.nodes[order[done]]->dependents) {
      if (const std::uint32_t next = indices[edge.node->handle]; --blockers[next] == 0) order.push_back(next);
    }
  }
  if (order.size() != steps.size()) refuse_loudly(Status::invalid_value, "the dependencies of a graph form a cycle");
}

Step* Plan::find_step(NodeHandle node) {
  if (const auto found = indices.find(node); found != indices.end()) return &steps[found->second];
  for (const Step& step : steps) {
    Plan* const child = child_of(step.operation);
    if (Step* found = child != nullptr ? child->find_step(node) : nullptr) return found;
  }
  return nullptr;
}

UpdateReport Plan::compare(const Plan& other) const {
  if (steps.size() != other.steps.size()) return {UpdateResult::topology_changed};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& now = steps[index];
    const Step& next = other.steps[index];
    if (now.after.size() != next.after.size()) return {UpdateResult::topology_changed, next.node};
    if (const auto differs = std::ranges::mismatch(now.after, next.after).in2; differs != next.after.end()) {
      return {UpdateResult::topology_changed, next.node, other.steps[*differs].node};
    }
    if (const UpdateResult obstacle = obstacle_between(now.operation, next.operation);
        obstacle != UpdateResult::success)
      return {obstacle, next.node};
    if (const Plan* child = child_of(now.operation)) {
      if (const UpdateReport report = child->compare(*child_of(next.operation)); report.result != UpdateResult::success)
        return report;
    }
  }
  return {UpdateResult::success};
}

void Plan::take_operations(Plan&& other) {
  user_objects = std::move(other.user_objects);
  allocations = std::move(other.allocations);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (Plan* child = child_of(steps[index].operation)) {
      child->take_operations(std::move(*child_of(other.steps[index].operation)));
    } else {
      steps[index].operation = std::move(other.steps[index].operation);
    }
  }
}

void update(Step& step, Operation operation) {
  require(obstacle_between(step.operation, operation) == UpdateResult::success);
  if (Plan* child = child_of(step.operation)) {
    Plan next(*std::get<ChildGraph>(operation).graph);
    require(child->compare(next).result == UpdateResult::success);
    child->take_operations(std::move(next));
  } else {
    step.operation = std::move(operation);
  }
}

Ticket submit(const ChildGraph& child, Slot slot) { return submit_plan(*child.plan, slot); }

void GraphExec::launch(Stream& stream) {
  stream.put([&](Slot slot) {
    for (const std::shared_ptr<Region>& region : plan.allocations) {
      if (region_at(region->address) == nullptr) continue;
      if ((flags & graph_frees_on_launch) == 0)
        refuse_loudly(Status::invalid_value, "a graph is launched again before the memory that it allocated is freed");
      std::ignore = withdraw(*region);
    }
    std::vector<Ticket> after(slot.after.begin(), slot.after.end());
    after.push_back(last_launch);
    return last_launch = submit_plan(plan, {slot.stream, after});
  });
  steps_since_milestone += plan.size;
  if (steps_since_milestone < steps_between_milestones) return;
  steps_since_milestone = 0;
  pace(std::exchange(milestone, last_launch));
}

GraphExec& exec_of(GraphExecHandle handle) { return get<GraphExec>(handle, Status::invalid_value); }
Step& step_of(GraphExecHandle exec, NodeHandle node) { return at(exec_of(exec).plan.find_step(node)); }

}  // namespace warpemu::cuda
