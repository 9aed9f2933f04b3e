// A graph as a program builds and inspects it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/cuda/streams/operation.hpp"

namespace warpemu::cuda {

struct Node;

struct Edge {
  Node* node = nullptr;
  EdgeData data{};
};

struct Node {
  NodeHandle handle{};
  Graph* graph = nullptr;
  Operation operation;
  std::vector<Edge> dependencies;
  std::vector<Edge> dependents;
  /// What the program was last given as a kernel's arguments.
  std::vector<void*> argument_pointers;
};

/// Keeps a user object alive.
using UserReference = std::shared_ptr<const void>;

/// The word that a conditional node looks at.
struct Condition {
  std::shared_ptr<Region> word;
  /// What each launch first sets it to.
  std::optional<std::uint32_t> initial_value;
};

struct Graph {
  struct Share {
    UserReference object;
    std::uint64_t count = 0;
  };

  /// `edges` may be null.
  Node& add(Operation operation, std::span<const NodeHandle> after, const EdgeData* edges = nullptr);
  void remove(Node& node);
  /// Refuses a node of another graph.
  [[nodiscard]] Node& own(NodeHandle node) const;
  /// Whether a node of it, or of a graph in it, has that condition.
  [[nodiscard]] bool is_steered_by(DeviceAddress condition) const;
  [[nodiscard]] bool has_memory_nodes() const;
  /// A graph with memory of its own cannot be cloned, and has one executable graph at a time.
  [[nodiscard]] bool is_unique() const { return !conditions.empty() || has_memory_nodes(); }

  GraphHandle handle{};
  /// In the order in which they were added. The table owns them.
  std::vector<Node*> nodes;
  bool is_child = false;
  bool is_being_captured = false;
  /// From the nodes of the graph that this is a clone of.
  std::unordered_map<NodeHandle, NodeHandle> clones;
  std::unordered_map<UserObjectHandle, Share> user_objects;
  std::vector<Condition> conditions;
  GraphExecHandle last_exec{};
};

[[nodiscard]] std::shared_ptr<Graph> new_graph();
[[nodiscard]] std::shared_ptr<Graph> clone(const Graph& original);
/// Revokes its handle, and those of its nodes and its child graphs.
void destroy(Graph& graph);

void connect(Node& from, Node& to, EdgeData data);
void disconnect(Node& from, Node& to);
/// Refuses a node that frees what its graph, or the graph that allocated it, frees already.
void note_memory_node(GraphHandle graph, const Operation& operation);
/// Gives a node another operation of the same type.
void replace_operation(Node& node, Operation operation);

[[nodiscard]] Graph& graph_of(GraphHandle handle);
[[nodiscard]] Node& node_of(NodeHandle handle);

}  // namespace warpemu::cuda
