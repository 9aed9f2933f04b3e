#pragma once

#include "runtime/cuda/api/nodes.hpp"
#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

struct AnyNode;

Status add_node(NodeHandle* node, GraphHandle graph, const NodeHandle* after, const EdgeData* edges, std::size_t count,
                AnyNode* parameters);

}  // namespace warpemu::cudart
