#include "runtime/cuda/graphs/plan.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

/// A launch is submitted whole, so the scheduler's own limit on a stream's length does not bound it.
constexpr std::size_t steps_between_milestones = 16384;

Operation snapshot_of(Operation operation) {
  for (ChildGraph& child : children_of(operation)) child = {.plan = std::make_shared<Plan>(*child.graph)};
  return operation;
}

bool is_cooperative(const KernelLaunch& launch) {
  return launch.geometry.attributes.get(LaunchAttributeId::cooperative).number != 0;
}

/// What an update cannot change. A single row may get any length.
using Shape = std::array<std::size_t, 4>;

Shape fixed_shape_of(const Fill& fill) {
  return fill.height == 1 ? Shape{} : Shape{fill.width, fill.height, fill.pitch, fill.element_bytes};
}

Shape fixed_shape_of(const Copy3D& copy) {
  return copy.height == 1 && copy.depth == 1 ? Shape{} : Shape{copy.width_bytes, copy.height, copy.depth};
}

/// What keeps `now` from becoming `next`, short of a child graph's contents.
UpdateResult obstacle_between(const Operation& now, const Operation& next) {
  if (now.index() != next.index()) return UpdateResult::node_type_changed;
  if (children_of(now).size() != children_of(next).size()) return UpdateResult::parameters_changed;
  if (const auto* launch = std::get_if<KernelLaunch>(&now)) {
    const auto& other = std::get<KernelLaunch>(next);
    if (launch->context != other.context) return UpdateResult::parameters_changed;
    if (is_cooperative(*launch) != is_cooperative(other)) return UpdateResult::attributes_changed;
  } else if (const auto* fill = std::get_if<CheckedFill>(&now)) {
    if (fixed_shape_of(fill->given) != fixed_shape_of(std::get<CheckedFill>(next).given))
      return UpdateResult::parameters_changed;
  } else if (const auto* copy = std::get_if<Copy>(&now)) {
    const auto& other = std::get<Copy>(next);
    const auto is_on_device = [](const Copy::Side& side) { return side.residence == Residence::device; };
    if (is_on_device(copy->from) != is_on_device(other.from) || is_on_device(copy->to) != is_on_device(other.to) ||
        fixed_shape_of(copy->given) != fixed_shape_of(other.given)) {
      return UpdateResult::parameters_changed;
    }
  }
  return UpdateResult::success;
}

}  // namespace

Ticket submit(const Plan& plan, Slot slot) {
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
  return plan.belongings->is_empty() ? submit_marker({slot.stream, ends})
                                     : keep_until({slot.stream, ends}, plan.belongings);
}

void Belongings::add(const Belongings& other) {
  std::ranges::copy(other.user_objects, std::back_inserter(user_objects));
  std::ranges::copy(other.allocations, std::back_inserter(allocations));
  std::ranges::copy(other.conditions, std::back_inserter(conditions));
}

Plan::Plan(const Graph& graph) : size(graph.nodes.size()) {
  Belongings own{.conditions = graph.conditions};
  for (const auto& [handle, share] : graph.user_objects) own.user_objects.push_back(share.object);
  for (const Node* node : graph.nodes) indices.emplace(node->handle, indices.size());
  std::vector<std::size_t> blockers;
  for (const Node* node : graph.nodes) {
    if (node->dependencies.empty()) order.push_back(indices[node->handle]);
    blockers.push_back(node->dependencies.size());
    Step& step = steps.emplace_back(
        Step{.node = node->handle, .operation = snapshot_of(node->operation), .is_last = node->dependents.empty()});
    for (const Edge& edge : node->dependencies) {
      step.after.push_back(indices[edge.node->handle]);
      step.edges.push_back(edge.data);
    }
    if (const auto* allocation = std::get_if<GraphAllocation>(&step.operation))
      own.allocations.push_back(allocation->region);
    for (const ChildGraph& child : children_of(step.operation)) {
      own.add(*child.plan->belongings);
      size += child.plan->size;
    }
  }
  belongings = std::make_shared<Belongings>(std::move(own));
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
    for (const ChildGraph& child : children_of(step.operation)) {
      if (Step* found = child.plan->find_step(node)) return found;
    }
  }
  return nullptr;
}

UpdateReport Plan::compare(const Plan& other) const {
  if (steps.size() != other.steps.size()) return {UpdateResult::topology_changed};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& now = steps[index];
    const Step& next = other.steps[index];
    if (now.edges != next.edges) return {UpdateResult::topology_changed, next.node};
    if (const auto differs = std::ranges::mismatch(now.after, next.after).in2; differs != next.after.end()) {
      return {UpdateResult::topology_changed, next.node, other.steps[*differs].node};
    }
    if (const UpdateResult obstacle = obstacle_between(now.operation, next.operation);
        obstacle != UpdateResult::success)
      return {obstacle, next.node};
    for (std::size_t i = 0; const ChildGraph& child : children_of(now.operation)) {
      const UpdateReport report = child.plan->compare(*children_of(next.operation)[i++].plan);
      if (report.result != UpdateResult::success) return report;
    }
  }
  return {UpdateResult::success};
}

void Plan::take_operations(Plan other) {
  belongings = std::move(other.belongings);
  for (std::size_t index = 0; index < steps.size(); ++index) steps[index].take(std::move(other.steps[index].operation));
}

void Step::take(Operation next) {
  // Child plans stay, since the program knows their steps by the nodes that they were first made from.
  for (std::size_t i = 0; ChildGraph & child : children_of(next)) {
    const std::shared_ptr<Plan>& present = children_of(operation)[i++].plan;
    present->take_operations(std::move(*child.plan));
    child.plan = present;
  }
  operation = std::move(next);
}

void Step::update(const Operation& request) {
  Operation next = snapshot_of(request);
  require(obstacle_between(operation, next) == UpdateResult::success);
  for (std::size_t i = 0; const ChildGraph& child : children_of(operation)) {
    require(child.plan->compare(*children_of(next)[i++].plan).result == UpdateResult::success);
  }
  take(std::move(next));
}

Ticket submit(const ChildGraph& child, Slot slot) { return submit(*child.plan, slot); }

void GraphExec::launch(Stream& stream) {
  stream.put([&](Slot slot) {
    for (const std::shared_ptr<Region>& region : plan.belongings->allocations) {
      if (region_at(region->address) == nullptr) continue;
      if ((flags & graph_frees_on_launch) == 0)
        refuse_loudly(Status::invalid_value, "a graph is launched again before the memory that it allocated is freed");
      std::ignore = withdraw(*region);
    }
    std::vector<Ticket> after(slot.after.begin(), slot.after.end());
    after.push_back(last_launch);
    for (const Condition& condition : plan.belongings->conditions) {
      if (!condition.initial_value) continue;
      after = {submit(CheckedFill({condition.word->address, 0, *condition.initial_value, sizeof(std::uint32_t), 1, 1}),
                      {slot.stream, after})};
    }
    return last_launch = submit(plan, {slot.stream, after});
  });
  steps_since_milestone += plan.size;
  if (steps_since_milestone < steps_between_milestones) return;
  steps_since_milestone = 0;
  pace(std::exchange(milestone, last_launch));
}

GraphExec& exec_of(GraphExecHandle handle) { return get<GraphExec>(handle, Status::invalid_value); }
Step& step_of(GraphExecHandle exec, NodeHandle node) { return at(exec_of(exec).plan.find_step(node)); }

}  // namespace warpemu::cuda
