#include "runtime/cuda/graphs/graph.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "runtime/cuda/graphs/edges.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

void destroy_any_child(const Operation& operation) {
  for (const ChildGraph& child : children_of(operation)) destroy(*child.graph);
}

void link(Node& from, Node& to, EdgeData data) {
  from.dependents.push_back({&to, data});
  to.dependencies.push_back({&from, data});
}

bool erase_edge(std::vector<Edge>& edges, const Node& other_end) {
  return std::erase_if(edges, [&](const Edge& edge) { return edge.node == &other_end; }) != 0;
}

}  // namespace

Node& Graph::add(Operation operation, std::span<const NodeHandle> after, const EdgeData* edges) {
  std::unordered_set<const Node*> distinct;
  const NodeType type = type_of(operation);
  for (std::size_t i = 0; i < after.size(); ++i) {
    const Node& dependency = own(after[i]);
    require(distinct.insert(&dependency).second);
    if (edges != nullptr) check_edge(edges[i], type_of(dependency.operation), type);
  }
  require(!is_child || (type != NodeType::allocation && type != NodeType::free), Status::not_supported);
  if (const auto* conditional = std::get_if<Conditional>(&operation)) require(!is_steered_by(conditional->condition));
  note_memory_node(handle, operation);
  Node& node = *nodes.emplace_back(&publish(Node{.graph = this, .operation = std::move(operation)}));
  for (std::size_t i = 0; i < after.size(); ++i) link(own(after[i]), node, edges != nullptr ? edges[i] : EdgeData{});
  return node;
}

void Graph::remove(Node& node) {
  for (const Edge& edge : node.dependencies) erase_edge(edge.node->dependents, node);
  for (const Edge& edge : node.dependents) erase_edge(edge.node->dependencies, node);
  std::erase(nodes, &node);
  destroy_any_child(node.operation);
  revoke(node);
}

Node& Graph::own(NodeHandle node) const {
  Node& found = node_of(node);
  require(found.graph == this);
  return found;
}

bool Graph::is_steered_by(DeviceAddress condition) const {
  return std::ranges::any_of(nodes, [&](const Node* node) {
    const auto* conditional = std::get_if<Conditional>(&node->operation);
    return (conditional != nullptr && conditional->condition == condition) ||
           std::ranges::any_of(children_of(node->operation),
                               [&](const ChildGraph& child) { return child.graph->is_steered_by(condition); });
  });
}

bool Graph::has_memory_nodes() const {
  return std::ranges::any_of(nodes, [](const Node* node) {
    if (const auto* child = std::get_if<ChildGraph>(&node->operation)) return child->graph->has_memory_nodes();
    return type_of(node->operation) == NodeType::allocation || type_of(node->operation) == NodeType::free;
  });
}

std::shared_ptr<Graph> new_graph() {
  auto graph = std::make_shared<Graph>();
  publish(graph);
  return graph;
}

std::shared_ptr<Graph> clone(const Graph& original) {
  require(!original.is_unique(), Status::not_supported);
  std::shared_ptr<Graph> copy = new_graph();
  copy->user_objects = original.user_objects;
  for (const Node* node : original.nodes) {
    Node& twin = copy->add(node->operation, {});
    copy->clones.emplace(node->handle, twin.handle);
    for (ChildGraph& child : children_of(twin.operation)) {
      child.graph = clone(*child.graph);
      child.graph->is_child = true;
    }
  }
  const auto twin_of = [&](const Node* node) -> Node& { return node_of(copy->clones[node->handle]); };
  for (const Node* node : original.nodes) {
    for (const Edge& edge : node->dependencies) link(twin_of(edge.node), twin_of(node), edge.data);
  }
  return copy;
}

void destroy(Graph& graph) {
  for (const Node* node : std::exchange(graph.nodes, {})) {
    destroy_any_child(node->operation);
    revoke(*node);
  }
  revoke(graph);
}

void connect(Node& from, Node& to, EdgeData data) {
  // Either list would tell, and one of them is nearly always short.
  const bool is_new = from.dependents.size() < to.dependencies.size()
                          ? std::ranges::count(from.dependents, &to, &Edge::node) == 0
                          : std::ranges::count(to.dependencies, &from, &Edge::node) == 0;
  require(&from != &to && is_new);
  check_edge(data, type_of(from.operation), type_of(to.operation));
  link(from, to, data);
}

void disconnect(Node& from, Node& to) { require(erase_edge(from.dependents, to) && erase_edge(to.dependencies, from)); }

void replace_operation(Node& node, Operation operation) {
  require(operation.index() == node.operation.index());
  destroy_any_child(std::exchange(node.operation, std::move(operation)));
}

Graph& graph_of(GraphHandle handle) { return get<Graph>(handle, Status::invalid_value); }
Node& node_of(NodeHandle handle) { return get<Node>(handle, Status::invalid_value); }

}  // namespace warpemu::cuda
