// Between the parameters that a program gives for a node and the node's operation.
#pragma once

#include "runtime/cuda/graphs/graph.hpp"

namespace warpemu::cuda {

/// Checks the parameters. A child graph is still the program's own.
[[nodiscard]] Operation operation_of(const NodeParameters& parameters);

/// Makes a child graph the node's own, by cloning or by taking it, and makes the bodies of a conditional node.
void adopt_any_child(Operation& operation, const NodeParameters& parameters);

/// What they point to belongs to the node.
[[nodiscard]] NodeParameters parameters_of(Node& node);

}  // namespace warpemu::cuda
