// An executable graph: a snapshot of a graph's operations, in an order in which they can be submitted.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cuda/graphs/graph.hpp"
#include "runtime/cuda/streams/stream.hpp"

namespace warpemu::cuda {

struct Step {
  /// Takes on a node's operation, if an executable graph allows that change.
  void update(const Operation& request);
  /// Takes on another step's, which is known to suit.
  void take(Operation next);

  /// The node that it was made from.
  NodeHandle node{};
  Operation operation;
  /// Indices of steps.
  std::vector<std::uint32_t> after;
  /// The data of the edge from each of them.
  std::vector<EdgeData> edges;
  bool is_last = false;
  bool is_enabled = true;
};

/// What a launch of a graph and of its children must keep alive.
struct Belongings {
  void add(const Belongings& other);
  [[nodiscard]] bool is_empty() const { return user_objects.empty() && allocations.empty() && conditions.empty(); }

  std::vector<UserReference> user_objects;
  std::vector<std::shared_ptr<Region>> allocations;
  std::vector<Condition> conditions;
};

struct Plan {
  /// Refuses a graph with a cycle.
  explicit Plan(const Graph& graph);

  /// Also finds the steps of child graphs. Null if there is none.
  [[nodiscard]] Step* find_step(NodeHandle node);
  /// Why this cannot take on the other's operations, if it cannot. Nodes are paired in the order of their making.
  [[nodiscard]] UpdateReport compare(const Plan& other) const;
  void take_operations(Plan other);

  /// In the order of the graph's nodes.
  std::vector<Step> steps;
  std::vector<std::uint32_t> order;
  std::unordered_map<NodeHandle, std::uint32_t> indices;
  std::shared_ptr<const Belongings> belongings;
  /// With the steps of child graphs.
  std::size_t size = 0;
};

Ticket submit(const Plan& plan, Slot slot);

struct GraphExec {
  void launch(Stream& stream);

  GraphExecHandle handle{};
  Plan plan;
  std::uint64_t flags = 0;
  /// Launches of one executable graph never overlap.
  Ticket last_launch;
  Ticket milestone;
  std::size_t steps_since_milestone = 0;
};

[[nodiscard]] GraphExec& exec_of(GraphExecHandle handle);
[[nodiscard]] Step& step_of(GraphExecHandle exec, NodeHandle node);

}  // namespace warpemu::cuda
