// The calls that make graphs, and change or show their structure.
#include "runtime/cuda/api/graphs.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>
#include <warpemu/error.hpp>

#include "runtime/api/output_file.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/graphs/graph.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

template <class Body>
Status with_graph(GraphHandle handle, const Body& body) noexcept {
  return with_driver([&] { body(graph_of(handle)); });
}

/// Without an array, the caller asks for the count. With one, the count is its capacity, and spare places are cleared.
template <class Item, class Result, class Convert>
void give_list(const std::vector<Item>& items, Result* results, std::size_t capacity, Convert convert) {
  require(results == nullptr || capacity != 0);
  for (std::size_t i = 0; results != nullptr && i < capacity; ++i)
    results[i] = i < items.size() ? convert(items[i]) : Result{};
}

void give_count(std::size_t* count, std::size_t total, const void* array) {
  *count = array != nullptr ? std::min(*count, total) : total;
}

void give_nodes(const std::vector<Node*>& list, NodeHandle* nodes, std::size_t* count) {
  give_list(list, nodes, at(count), [](const Node* node) { return node->handle; });
  give_count(count, list.size(), nodes);
}

void give_edges(const std::vector<Edge>& list, NodeHandle* nodes, EdgeData* edges, std::size_t* count) {
  require(nodes != nullptr || edges == nullptr);
  const bool is_plain = std::ranges::all_of(list, [](const Edge& edge) { return edge.data == EdgeData{}; });
  require(nodes == nullptr || edges != nullptr || is_plain, Status::lossy_query);
  give_list(list, nodes, at(count), [](const Edge& edge) { return edge.node->handle; });
  give_list(list, edges, *count, [](const Edge& edge) { return edge.data; });
  give_count(count, list.size(), nodes);
}

std::string label_of(const Operation& operation) {
  constexpr std::array names{"",           "MEMCPY",       "MEMSET",    "HOST",     "GRAPH",        "EMPTY",
                             "EVENT_WAIT", "EVENT_RECORD", "MEM_ALLOC", "MEM_FREE", "BATCH_MEM_OP", "CONDITIONAL"};
  static_assert(names.size() == std::variant_size_v<Operation>);
  const auto* launch = std::get_if<KernelLaunch>(&operation);
  return launch != nullptr ? launch->name() : names[operation.index()];
}

/// A name in PTX has no character that Graphviz would take for more than text.
std::string dot_of(const Graph& graph) {
  const auto name_of = [](const Node* node) {
    return fmt::format("node_{:x}", static_cast<std::uintptr_t>(node->handle));
  };
  std::string text = fmt::format("subgraph cluster_{:x} {{\n", static_cast<std::uintptr_t>(graph.handle));
  for (const Node* node : graph.nodes) {
    text += fmt::format("{} [label=\"{}\"];\n", name_of(node), label_of(node->operation));
    for (const Edge& edge : node->dependencies) text += fmt::format("{} -> {};\n", name_of(edge.node), name_of(node));
    for (const ChildGraph& child : children_of(node->operation)) text += dot_of(*child.graph);
  }
  return text + "}\n";
}

}  // namespace

Status cuGraphCreate(GraphHandle* graph, unsigned flags) noexcept {
  return with_driver([&] {
    require(graph != nullptr && flags == 0);
    *graph = new_graph()->handle;
  });
}

Status cuGraphDestroy(GraphHandle graph) noexcept {
  return with_graph(graph, [](Graph& found) {
    require(!found.is_child);
    require(!found.is_being_captured, Status::illegal_state);
    destroy(found);
  });
}

Status cuGraphClone(GraphHandle* clone, GraphHandle graph) noexcept {
  return with_graph(graph, [&](Graph& found) {
    require(clone != nullptr);
    *clone = cuda::clone(found)->handle;
  });
}

Status cuGraphNodeFindInClone(NodeHandle* node, NodeHandle original, GraphHandle clone) noexcept {
  return with_graph(clone, [&](Graph& found) {
    require(found.clones.contains(node_of(original).handle));
    at(node) = node_of(found.clones[original]).handle;
  });
}

Status cuGraphConditionalHandleCreate(DeviceAddress* condition, GraphHandle graph, ContextHandle context,
                                      unsigned initial_value, unsigned is_reset) noexcept {
  return with_graph(graph, [&](Graph& found) {
    require(condition != nullptr && is_reset <= 1);
    const Condition created{back({.bytes = sizeof(std::uint32_t), .device = context_of(context).device}, "condition"),
                            is_reset != 0 ? std::optional(initial_value) : std::nullopt};
    *condition = found.conditions.emplace_back(created).word->address;
  });
}

Status cuGraphDestroyNode(NodeHandle node) noexcept {
  return with_driver([&] {
    Node& found = node_of(node);
    require(!found.graph->has_memory_nodes(), Status::not_supported);
    found.graph->remove(found);
  });
}

Status cuGraphGetNodes(GraphHandle graph, NodeHandle* nodes, std::size_t* count) noexcept {
  return with_graph(graph, [&](Graph& found) { give_nodes(found.nodes, nodes, count); });
}

Status cuGraphGetRootNodes(GraphHandle graph, NodeHandle* nodes, std::size_t* count) noexcept {
  return with_graph(graph, [&](Graph& found) {
    std::vector<Node*> roots = found.nodes;
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    give_nodes(roots, nodes, count);
  });
}

Status cuGraphGetEdges_v2(GraphHandle graph, NodeHandle* from, NodeHandle* to, EdgeData* edges,
                          std::size_t* count) noexcept {
  return with_graph(graph, [&](Graph& found) {
    require((from == nullptr) == (to == nullptr));
    std::vector<Edge> sources;
    std::vector<Node*> targets;
    for (Node* node : found.nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node);
    }
    std::size_t capacity = at(count);
    give_edges(sources, from, edges, &capacity);
    give_nodes(targets, to, count);
  });
}

Status cuGraphGetEdges(GraphHandle graph, NodeHandle* from, NodeHandle* to, std::size_t* count) noexcept {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

Status cuGraphNodeGetDependencies_v2(NodeHandle node, NodeHandle* nodes, EdgeData* edges, std::size_t* count) noexcept {
  return with_driver([&] { give_edges(node_of(node).dependencies, nodes, edges, count); });
}

Status cuGraphNodeGetDependencies(NodeHandle node, NodeHandle* nodes, std::size_t* count) noexcept {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

Status cuGraphNodeGetDependentNodes_v2(NodeHandle node, NodeHandle* nodes, EdgeData* edges,
                                       std::size_t* count) noexcept {
  return with_driver([&] { give_edges(node_of(node).dependents, nodes, edges, count); });
}

Status cuGraphNodeGetDependentNodes(NodeHandle node, NodeHandle* nodes, std::size_t* count) noexcept {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

Status cuGraphAddDependencies_v2(GraphHandle graph, const NodeHandle* from, const NodeHandle* to, const EdgeData* edges,
                                 std::size_t count) noexcept {
  return with_graph(graph, [&](Graph& found) {
    std::size_t done = 0;
    try {
      for (; done < count; ++done)
        connect(found.own(at(from, count)[done]), found.own(at(to, count)[done]),
                edges != nullptr ? edges[done] : EdgeData{});
    } catch (const Refusal&) {
      for (std::size_t i = 0; i < done; ++i) disconnect(found.own(from[i]), found.own(to[i]));
      throw;
    }
  });
}

Status cuGraphAddDependencies(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                              std::size_t count) noexcept {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

Status cuGraphRemoveDependencies(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                 std::size_t count) noexcept {
  return with_graph(graph, [&](Graph& found) {
    require(!found.has_memory_nodes(), Status::not_supported);
    for (std::size_t i = 0; i < count; ++i) disconnect(found.own(at(from, count)[i]), found.own(at(to, count)[i]));
  });
}

Status cuGraphRemoveDependencies_v2(GraphHandle graph, const NodeHandle* from, const NodeHandle* to,
                                    const EdgeData* /*edges*/, std::size_t count) noexcept {
  return cuGraphRemoveDependencies(graph, from, to, count);
}

Status cuGraphDebugDotPrint(GraphHandle graph, const char* path, unsigned /*flags*/) noexcept {
  return with_graph(graph, [&](Graph& found) {
    const std::string text = "digraph dot {\n" + dot_of(found) + "}\n";
    try {
      internal::write_file(&at(path), text);
    } catch (const InputError&) {
      throw Refusal(Status::operating_system);
    }
  });
}

}  // namespace warpemu::cuda
