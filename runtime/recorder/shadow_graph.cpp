#include "runtime/recorder/shadow_graph.hpp"

#include <algorithm>
#include <utility>

#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

std::vector<NodeHandle> nodes_of(GraphHandle graph) {
  std::size_t count = 0;
  REAL(cuGraphGetNodes, graph, nullptr, &count);
  std::vector<NodeHandle> nodes(count);
  if (count != 0) REAL(cuGraphGetNodes, graph, nodes.data(), &count);
  return nodes;
}

/// The driver refuses this for a graph with edges that let a node start early.
std::vector<NodeHandle> in_order(GraphHandle graph) {
  std::size_t count = 0;
  REAL(cuGraphGetEdges, graph, nullptr, nullptr, &count);
  std::vector<NodeHandle> from(count);
  std::vector<NodeHandle> to(count);
  if (count != 0) REAL(cuGraphGetEdges, graph, from.data(), to.data(), &count);
  std::map<NodeHandle, std::vector<NodeHandle>> successors;
  std::map<NodeHandle, std::size_t> awaited;
  for (std::size_t edge = 0; edge < count; ++edge) {
    successors[from[edge]].push_back(to[edge]);
    ++awaited[to[edge]];
  }
  std::vector<NodeHandle> order = nodes_of(graph);
  std::erase_if(order, [&](NodeHandle node) { return awaited.contains(node); });
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const NodeHandle successor : successors[order[next]]) {
      if (--awaited[successor] == 0) order.push_back(successor);
    }
  }
  return order;
}

NodeType type_of(NodeHandle node) {
  NodeType type{};
  REAL(cuGraphNodeGetType, node, &type);
  return type;
}

GraphHandle child_of(NodeHandle node) {
  GraphHandle child = GraphHandle::none;
  REAL(cuGraphChildGraphNodeGetGraph, node, &child);
  return child;
}

bool can_take_apart(GraphHandle graph) {
  return std::ranges::all_of(in_order(graph), [](NodeHandle node) {
    const NodeType type = type_of(node);
    return type == NodeType::graph ? can_take_apart(child_of(node)) : type <= NodeType::empty;
  });
}

void start_kernel(NodeHandle node, StreamHandle stream) {
  KernelNodeParameters kernel{};
  REAL(cuGraphKernelNodeGetParams_v2, node, &kernel);
  std::vector<LaunchAttribute> attributes;
  for (const LaunchAttributeId id : {LaunchAttributeId::cooperative, LaunchAttributeId::cluster}) {
    LaunchAttribute attribute{id};
    PASS_ON(cuGraphKernelNodeGetAttribute, node, id, &attribute.value);
    if (attribute.value.number != 0) attributes.push_back(attribute);
  }
  const LaunchConfig config{kernel.grid, kernel.block,      kernel.shared_bytes,
                            stream,      attributes.data(), static_cast<unsigned>(attributes.size())};
  const FunctionHandle function = kernel.function != FunctionHandle::none ? kernel.function : kernel.kernel;
  // This is the recorder's own call.
  const Status status =
      cuLaunchKernelEx(&config, function, kernel.arguments, kernel.arguments != nullptr ? nullptr : kernel.extra);
  real_driver().check(status, "cuLaunchKernelEx");
}

void start_fill(NodeHandle node, StreamHandle stream) {
  Fill fill{};
  REAL(cuGraphMemsetNodeGetParams, node, &fill);
  const auto& [to, given_pitch, value, element_bytes, width, height] = fill;
  const std::size_t pitch = height > 1 ? given_pitch : width * element_bytes;
  if (element_bytes == 1) return REAL(cuMemsetD2D8Async, to, pitch, value, width, height, stream);
  if (element_bytes == 2) return REAL(cuMemsetD2D16Async, to, pitch, value, width, height, stream);
  REAL(cuMemsetD2D32Async, to, pitch, value, width, height, stream);
}

void start_copy(NodeHandle node, StreamHandle stream) {
  Copy3D copy{};
  REAL(cuGraphMemcpyNodeGetParams, node, &copy);
  const auto address_of = [](const Side3D& side) {
    return (side.type == MemoryType::host ? reinterpret_cast<DeviceAddress>(side.host) : side.device) + side.x_bytes;
  };
  const auto is_plain = [](const Side3D& side) { return side.type != MemoryType::array && side.y == 0 && side.z == 0; };
  // A node for one row need have no pitch, and may be longer than any.
  if (copy.height == 1 && copy.depth == 1 && is_plain(copy.from) && is_plain(copy.to)) {
    return REAL(cuMemcpyAsync, address_of(copy.to), address_of(copy.from), copy.width_bytes, stream);
  }
  REAL(cuMemcpy3DAsync_v2, &copy, stream);
}

void start_nodes(GraphHandle graph, const std::set<NodeHandle>& skipped, StreamHandle stream) {
  for (const NodeHandle node : in_order(graph)) {
    HostNodeParameters host{};
    switch (skipped.contains(node) ? NodeType::empty : type_of(node)) {
      case NodeType::kernel: start_kernel(node, stream); break;
      case NodeType::copy: start_copy(node, stream); break;
      case NodeType::fill: start_fill(node, stream); break;
      case NodeType::graph: start_nodes(child_of(node), {}, stream); break;
      case NodeType::host:
        REAL(cuGraphHostNodeGetParams, node, &host);
        REAL(cuLaunchHostFunc, stream, host.function, host.data);
        break;
      default: break;
    }
  }
}

}  // namespace

ShadowGraph::ShadowGraph(GraphHandle graph) { update(graph); }

ShadowGraph::~ShadowGraph() {
  if (clone_ != GraphHandle::none) PASS_ON(cuGraphDestroy, clone_);
}

void ShadowGraph::update(GraphHandle graph) {
  try {
    if (!is_usable_ || !can_take_apart(graph)) return spoil();
    const std::vector<NodeHandle> nodes = nodes_of(graph);
    if (clone_ == GraphHandle::none) {
      names_ = nodes;
    } else {
      REAL(cuGraphDestroy, std::exchange(clone_, GraphHandle::none));
    }
    if (nodes.size() != names_.size()) return spoil();
    REAL(cuGraphClone, &clone_, graph);
    for (std::size_t i = 0; i < nodes.size(); ++i) REAL(cuGraphNodeFindInClone, &copies_[names_[i]], nodes[i], clone_);
  } catch (const diff::DriverError&) {
    spoil();
  }
}

NodeHandle ShadowGraph::copy_of(NodeHandle node) const {
  return is_usable_ && copies_.contains(node) ? copies_.at(node) : NodeHandle::none;
}

void ShadowGraph::enable(NodeHandle node, bool is_enabled) {
  if (!copies_.contains(node)) return spoil();
  disabled_.erase(node);
  if (!is_enabled) disabled_.insert(node);
}

Status ShadowGraph::launch(StreamHandle stream) const {
  std::set<NodeHandle> skipped;
  for (const NodeHandle node : disabled_) skipped.insert(copy_of(node));
  try {
    start_nodes(clone_, skipped, stream);
    return Status::success;
  } catch (const diff::DriverError& error) {
    return error.status();
  }
}

}  // namespace warpemu::cuda::recorder
