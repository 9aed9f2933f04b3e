#include "runtime/cuda/graphs/edges.hpp"

#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {

void check_edge(const EdgeData& edge, NodeType from, NodeType to) {
  // The bytes are the port that it leaves, the port that it enters, and its type.
  constexpr EdgeData after_launch{2, 0, 0};
  constexpr EdgeData programmatic_after_launch{2, 0, 1};
  if (edge == EdgeData{}) return;
  const bool is_programmatic = edge == programmatic_edge || edge == programmatic_after_launch;
  require(from == NodeType::kernel && (edge == after_launch || (is_programmatic && to == NodeType::kernel)));
}

}  // namespace warpemu::cuda
