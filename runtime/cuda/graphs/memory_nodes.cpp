// The nodes that allocate and free.
#include <bit>
#include <map>
#include <set>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/graphs/graph.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/pools.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

struct GraphRegion {
  std::weak_ptr<Region> region;
  GraphHandle allocated_by{};
  std::set<GraphHandle> freed_by;
};

/// What graphs have allocated, whether or not the program has it at present.
struct GraphRegions : std::map<DeviceAddress, GraphRegion> {};

}  // namespace

GraphAllocation::GraphAllocation(const AllocationNodeParameters& request) : properties(request.pool) {
  const auto given = at(request.accesses, request.access_count);
  accesses.assign(given.begin(), given.end());
  require(request.bytes != 0 && properties.type == AllocationType::pinned && properties.handle_types == 0);
  const int device = device_at(properties.location);
  require(device >= 0);
  region = back({.kind = Region::Kind::graph, .bytes = request.bytes, .device = device, .pool = graph_pool(device)},
                "graph allocation");
  auto& known = immortal<GraphRegions>();
  if (std::has_single_bit(known.size()))
    std::erase_if(known, [](const auto& entry) { return entry.second.region.expired(); });
  known[region->address] = {region};
}

GraphFree::GraphFree(DeviceAddress freed) : address(freed) {
  const auto& known = immortal<GraphRegions>();
  require(known.contains(address) && !known.at(address).region.expired());
}

void note_memory_node(GraphHandle graph, const Operation& operation) {
  if (const auto* allocation = std::get_if<GraphAllocation>(&operation)) {
    immortal<GraphRegions>()[allocation->region->address].allocated_by = graph;
  } else if (const auto* free = std::get_if<GraphFree>(&operation)) {
    GraphRegion& known = immortal<GraphRegions>()[free->address];
    require(!known.freed_by.contains(known.allocated_by) && !known.freed_by.contains(graph));
    std::erase_if(known.freed_by, [](GraphHandle other) { return find<Graph>(other) == nullptr; });
    known.freed_by.insert(graph);
  }
}

Ticket submit(const GraphAllocation& allocation, Slot slot) {
  admit(allocation.region);
  return submit_marker(slot);
}

Ticket submit(const GraphFree& free, Slot slot) {
  const Region* const region = region_at(free.address);
  if (region == nullptr) refuse_loudly(Status::invalid_value, "a graph frees memory that is not allocated");
  return keep_until(slot, withdraw(*region));
}

}  // namespace warpemu::cuda
