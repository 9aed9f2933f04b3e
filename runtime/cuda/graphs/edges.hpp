// The data of an edge, which may let a kernel start before the node that it depends on has ended. Here none does.
#pragma once

#include "runtime/cuda/api/nodes.hpp"

namespace warpemu::cuda {

/// From the port that `griddepcontrol.launch_dependents` signals.
inline constexpr EdgeData programmatic_edge{1, 0, 1};

/// Refuses data that an edge between nodes of these types cannot have.
void check_edge(const EdgeData& edge, NodeType from, NodeType to);

}  // namespace warpemu::cuda
