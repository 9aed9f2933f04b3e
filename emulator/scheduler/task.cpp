#include "emulator/scheduler/task.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/footprint.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint32_t workspace_bytes = 8;
constexpr std::uint32_t shared_granule_bytes = 128;

LaunchFacts facts_of(const Shape& shape, const Executable& executable, unsigned depth) {
  const isa::Tuning& tuning = executable.kernel().tuning;
  const std::optional<isa::Extent>& cluster = shape.cluster ? shape.cluster : tuning.required_cluster;
  LaunchFacts facts{.grid = shape.grid, .block = shape.block, .clusters = shape.grid};
  if (cluster) {
    facts.cluster = *cluster;
    facts.blocks_per_cluster = static_cast<std::uint32_t>(volume(*cluster));
    facts.has_explicit_cluster = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (tuning.blocks_are_clusters) facts.grid[axis] *= facts.cluster[axis];
      facts.clusters[axis] = facts.grid[axis] / facts.cluster[axis];
    }
  }
  facts.dynamic_shared_bytes = static_cast<std::uint32_t>(shape.dynamic_shared_bytes);
  facts.total_shared_bytes = static_cast<std::uint32_t>(
      align_up(block_shared_bytes(executable, shape.dynamic_shared_bytes), shared_granule_bytes));
  facts.windows = {window_base(Window::shared, depth), window_base(Window::local, depth),
                   window_base(Window::param, depth)};
  return facts;
}

}  // namespace

Grid::Grid(LaunchRequest request, const Grid* parent, Scheduler& owner) : scheduler(owner) {
  Environment& environment = request.module->environment();
  const isa::DeviceProfile& device = environment.device();
  launch.executable = &request.module->executable(request.kernel);
  launch.module = std::move(request.module);
  launch.environment = &environment;
  launch.grid = this;
  launch.arguments = std::move(request.arguments);
  launch.depth = parent != nullptr ? parent->launch.depth + 1 : 0;
  launch.device = request.device;
  launch.facts = facts_of(request.shape, *launch.executable, launch.depth);
  const Settings& settings = environment.settings();
  if (settings.engine != Engine::interpreter && !settings.schedule_seed && environment.warp_observer() == nullptr &&
      launch.facts.blocks_per_cluster == 1) {
    variants = &launch.module->variants(request.kernel);
  }
  if (parent != nullptr) deadline = parent->deadline;

  clusters = volume(launch.facts.clusters);
  fresh = {0, clusters};
  capacity = clusters == 1 ? 1
                           : std::max(blocks_per_multiprocessor(*launch.executable, request.shape, device), 1U) *
                                 std::max(device.multiprocessors / launch.facts.blocks_per_cluster, 1U);
  if (!request.shape.is_cooperative) return;
  capacity = clusters;
  const Allocation& allocation =
      environment.memory().allocate(workspace_bytes, Allocation::Kind::buffer, grid_barrier_name);
  std::memcpy(allocation.host, &workspace_bytes, sizeof workspace_bytes);
  workspace = allocation.address;
  launch.facts.environment = {0, static_cast<std::uint32_t>(workspace >> 32), static_cast<std::uint32_t>(workspace)};
}

Grid::~Grid() {
  if (workspace != 0) launch.environment->memory().release(workspace);
  if (open_buffers != 0) launch.environment->parameter_buffers().release_all_of(launch.facts.grid_id);
}

}  // namespace warpemu::emulator
