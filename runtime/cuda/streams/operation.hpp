// All that a stream can be asked to do, which is also all that a graph's node can be.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "runtime/cuda/api/nodes.hpp"
#include "runtime/cuda/code/kernel_launch.hpp"
#include "runtime/cuda/memory/transfers.hpp"
#include "runtime/cuda/streams/event.hpp"

namespace warpemu::cuda {

struct Graph;
struct Plan;

struct Nothing {};

struct HostCall {
  explicit HostCall(const HostNodeParameters& request);

  HostNodeParameters given;
};

struct ChildGraph {
  /// A graph's node has the one, and an executable graph's step the other.
  std::shared_ptr<Graph> graph;
  std::shared_ptr<Plan> plan;
};

/// Its address is fixed for the life of the graph; each launch only hands it to the program again.
struct GraphAllocation {
  explicit GraphAllocation(const AllocationNodeParameters& request);

  std::shared_ptr<Region> region;
  PoolProperties properties;
  std::vector<Access> accesses;
};

struct GraphFree {
  explicit GraphFree(DeviceAddress freed);

  DeviceAddress address;
};

/// Writes of single words, and waits for their values.
struct MemoryOperations {
  explicit MemoryOperations(const OperationsNodeParameters& request);

  ContextHandle context;
  std::vector<MemoryOperation> operations;
};

struct Conditional {
  /// Its bodies have no graphs yet.
  explicit Conditional(const ConditionalNodeParameters& request);

  DeviceAddress condition;
  ConditionalType type;
  std::vector<ChildGraph> bodies;
  std::vector<GraphHandle> body_handles;
};

using Operation = std::variant<KernelLaunch, Copy, CheckedFill, HostCall, ChildGraph, Nothing, EventWait, EventRecord,
                               GraphAllocation, GraphFree, MemoryOperations, Conditional>;

[[nodiscard]] NodeType type_of(const Operation& operation);
/// The graphs that it runs, if any.
[[nodiscard]] std::span<ChildGraph> children_of(Operation& operation);
[[nodiscard]] std::span<const ChildGraph> children_of(const Operation& operation);

Ticket submit(Nothing nothing, Slot slot);
Ticket submit(const HostCall& call, Slot slot);
Ticket submit(const ChildGraph& child, Slot slot);
Ticket submit(const GraphAllocation& allocation, Slot slot);
Ticket submit(const GraphFree& free, Slot slot);
Ticket submit(const MemoryOperations& batch, Slot slot);
Ticket submit(const Conditional& node, Slot slot);

}  // namespace warpemu::cuda
