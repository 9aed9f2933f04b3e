// A copy of an executable graph that the recorder can take apart.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/cuda/api/graphs.hpp"

namespace warpemu::cuda::recorder {

/// A graph's launch shows nothing between its nodes. So the recorder puts the nodes into the stream one by one, in an
/// order that the graph allows. It can do that for kernels, copies, fills, host functions and child graphs.
class ShadowGraph {
 public:
  explicit ShadowGraph(GraphHandle graph);
  ShadowGraph(const ShadowGraph&) = delete;
  ShadowGraph& operator=(const ShadowGraph&) = delete;
  ~ShadowGraph();

  /// Takes the parameters of a graph of the same shape. Its nodes keep the names that they had at first.
  void update(GraphHandle graph);
  /// The copy of a node, to be changed as the executable graph was.
  [[nodiscard]] NodeHandle copy_of(NodeHandle node) const;
  void enable(NodeHandle node, bool is_enabled);
  /// For a change that it could not follow.
  void spoil() { is_usable_ = false; }

  [[nodiscard]] bool is_usable() const { return is_usable_; }
  [[nodiscard]] Status launch(StreamHandle stream) const;

 private:
  GraphHandle clone_ = GraphHandle::none;
  std::vector<NodeHandle> names_;
  std::map<NodeHandle, NodeHandle> copies_;
  std::set<NodeHandle> disabled_;
  bool is_usable_ = true;
};

}  // namespace warpemu::cuda::recorder
