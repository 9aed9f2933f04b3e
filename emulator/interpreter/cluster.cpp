#include "emulator/interpreter/cluster.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "emulator/interpreter/inspection.hpp"
#include "emulator/interpreter/lockstep.hpp"
#include "emulator/interpreter/warp/warp.hpp"
#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::int64_t slice_steps = 1 << 14;
/// A debugger's step may have to wait for the slices of all the other warps.
constexpr std::int64_t stepped_slice_steps = 1 << 11;
constexpr std::int64_t turn_steps = 1 << 16;
constexpr std::int64_t catching_up_steps = 1 << 24;
/// What a slice counts for at least, in steps.
constexpr std::int64_t slice_overhead = 16;
/// What a round counts for in which a thread waited for the outside, though others ran.
constexpr std::int64_t waiting_round_steps = turn_steps / 8;

std::size_t shared_window_bytes(const Launch& launch) {
  return std::size_t{launch.executable->program.shared.dynamic_begin} + launch.facts.dynamic_shared_bytes;
}

void index_threads(Cluster& cluster, const isa::Extent& shape, std::uint32_t warps) {
  if (cluster.indexed_shape == shape) return;
  cluster.thread_indices.grow_to(std::size_t{3} * warps * row_bytes);
  auto* rows = reinterpret_cast<std::uint32_t*>(cluster.thread_indices.data());
  isa::Extent point{};
  for (std::uint32_t thread = 0; thread < warps * warp_size; ++thread) {
    for (unsigned axis = 0; axis < 3; ++axis)
      rows[(3 * (thread / warp_size) + axis) * warp_size + thread % warp_size] = point[axis];
    for (unsigned axis = 0; axis < 3 && ++point[axis] == shape[axis]; ++axis) point[axis] = 0;
  }
  cluster.indexed_shape = shape;
}

BlockFacts facts_of_block(const Launch& launch, std::uint64_t cluster, std::uint32_t rank) {
  const LaunchFacts& grid = launch.facts;
  BlockFacts facts{.cluster_index = point_at(cluster, grid.clusters),
                   .index_in_cluster = point_at(rank, grid.cluster),
                   .rank = rank,
                   .shared_origin = launch.executable->program.shared.is_ranked ? rank << shared_rank_shift : 0,
                   .multiprocessor = static_cast<std::uint32_t>(cluster * grid.blocks_per_cluster + rank) %
                                     launch.environment->device().multiprocessors};
  for (unsigned axis = 0; axis < 3; ++axis) {
    facts.index[axis] = facts.cluster_index[axis] * grid.cluster[axis] + facts.index_in_cluster[axis];
  }
  return facts;
}

void clear_shared(Block& block, const Launch& launch) {
  const std::uint32_t floor = launch.executable->program.shared.floor;
  if (shared_window_bytes(launch) != floor)
    std::memset(block.shared.data() + floor, 0, shared_window_bytes(launch) - floor);
}

void start_block(Block& block, const Launch& launch, std::uint32_t threads, std::uint32_t warps) {
  // A sub-word atomic at the very end may touch the rest of its word.
  block.shared.grow_to(shared_window_bytes(launch) + sizeof(std::uint32_t));
  clear_shared(block, launch);
  const Routine& kernel = launch.executable->routines.front();
  block.warps.resize(warps);
  block.live_warps = warps;
  block.transfers = {};
  for (const unsigned number : EachLane(std::exchange(block.used_barriers, 0))) block.barriers[number] = {};
  for (std::uint32_t index = 0; index < warps; ++index) {
    Warp& warp = block.warps[index];
    warp.index = index;
    warp.live = all_lanes >> (warp_size - std::min(warp_size, threads - index * warp_size));
    warp.starving_steps = 0;
    warp.last_poll.site = {};
    warp.last_errors = {};
    if (warp.frames.empty()) warp.frames.emplace_back();
    warp.frames.front().routine = &kernel;
    warp.frames.front().registers.grow_to(kernel.layout.bytes);
    warp.at_cluster_barrier = 0;
    warp.group_products = 0;
  }
}

class Turn {
 public:
  Turn(Cluster& cluster, Context& context, const TurnRules& rules)
      : cluster_(cluster), context_(context), rules_(rules) {
    enter_cluster(context, cluster);
  }

  TurnEnd run() {
    std::int64_t allowance = rules_.random != nullptr ? 1 + random_below(1024) : turn_steps;
    for (std::uint32_t idle_rounds = 0;;) {
      const Round round = run_round();
      context_.steps_run += static_cast<std::uint64_t>(round.steps);
      if (cluster_.live_blocks == 0) return TurnEnd::finished;
      if (round.slices == 0) throw describe_deadlock(cluster_);
      const Contacts& contacts = context_.contacts;
      const bool looks_outside = contacts.waited_outside || contacts.awaits_children || contacts.awaits_launch_pool ||
                                 contacts.sleep_nanoseconds != 0;
      allowance -= round.steps + (looks_outside && !round.is_idle ? waiting_round_steps : 0);
      if (round.is_idle && looks_outside &&
          (++idle_rounds >= rules_.idle_rounds || !contacts.waited || contacts.sleep_nanoseconds != 0)) {
        return TurnEnd::idle;
      }
      if (allowance <= 0) return round.is_idle ? TurnEnd::idle : TurnEnd::busy;
    }
  }

 private:
  struct Round {
    unsigned slices = 0;
    std::int64_t steps = 0;
    bool is_idle = true;
  };

  [[nodiscard]] std::int64_t random_below(std::uint64_t bound) const {
    return static_cast<std::int64_t>((*rules_.random)() % bound);
  }

  /// Gives each warp that can run one slice.
  Round run_round() {
    Round round;
    const std::uint64_t barriers_before = context_.barriers_completed;
    for (Block& block : cluster_.blocks) {
      if (block.live_warps == 0) continue;
      enter_block(context_, block);
      try {
        rules_.random != nullptr ? run_at_random(block, round) : run_in_order(block, round);
      } catch (const Trap&) {
        // Whoever follows each instruction must see the one that failed come last.
        if (rules_.random == nullptr && !context_.executable().is_stepped) let_earlier_warps_fault(block);
        throw;
      }
    }
    round.is_idle &= context_.barriers_completed == barriers_before;
    return round;
  }

  void run_in_order(Block& block, Round& round) {
    if (block.live_warps > 1 && !context_.executable().is_stepped) {
      const LockstepEnd end = run_in_lockstep(context_, turn_steps);
      if (end.steps != 0) round = {round.slices + 1, round.steps + end.steps, false};
      if (end.is_together || block.live_warps == 0) return;
    }
    // Warps that a barrier releases meanwhile wait for the next round, to go on in lockstep.
    std::uint32_t runnable = 0;
    for (const Warp& warp : block.warps) runnable |= std::uint32_t{!warp.is_blocked} << warp.index;
    const Slice slice{context_.executable().is_stepped ? stepped_slice_steps : slice_steps};
    for (const unsigned index : EachLane(runnable)) run_slice(block.warps[index], slice, round);
  }

  /// Of the warps that would fault before the next barrier, the first is reported, however far lockstep or its slices
  /// had brought each. Compiled code, which runs one after another, finds the same.
  void let_earlier_warps_fault(Block& block) {
    Warp* const culprit = context_.warp;
    for (Warp* warp = block.warps.data(); warp != culprit; ++warp) {
      context_.warp = warp;
      if (warp->live != 0 && !warp->is_blocked) catch_up();
    }
    context_.warp = culprit;
  }

  void catch_up() {
    for (std::int64_t left = catching_up_steps; left > 0 && !context_.cause_to_stop(); left -= slice_steps) {
      if (run_warp(context_, {slice_steps}) != SliceEnd::busy || context_.budget > 0) return;
    }
  }

  void run_at_random(Block& block, Round& round) {
    const std::size_t count = block.warps.size();
    const auto first = static_cast<std::size_t>(random_below(count));
    const std::size_t stride = random_below(2) == 0 ? 1 : count - 1;
    for (std::size_t i = 0; i < count; ++i) {
      const Slice slice{1 + random_below(256), static_cast<std::uint32_t>(1 + random_below(2U << random_below(8)))};
      run_slice(block.warps[(first + i * stride) % count], slice, round);
    }
  }

  void run_slice(Warp& warp, const Slice& slice, Round& round) {
    if (warp.live == 0 || warp.is_blocked) return;
    // A round of a large cluster is hundreds of slices.
    if (round.steps > turn_steps && context_.cause_to_stop()) return;
    context_.warp = &warp;
    const SliceEnd end = run_warp(context_, slice);
    ++round.slices;
    round.steps += slice.steps - context_.budget + slice_overhead;
    round.is_idle &= end == SliceEnd::polling;
  }

  Cluster& cluster_;
  Context& context_;
  const TurnRules& rules_;
};

}  // namespace

void compute_invariants(Launch& launch, Context& context) {
  const Executable& executable = *launch.executable;
  launch.invariants = executable.literals;
  context.launch = &launch;
  context.routine = &executable.prologue;
  context.invariants = launch.invariants.data() + executable.literals.size();
  if (context.rows.size() < executable.most_operands) context.rows.resize(executable.most_operands);
  // Handlers write their results to the frame, and the places of invariants are negative.
  const Member whole{context.invariants, nullptr, all_lanes};
  for (const Step& step : executable.prologue.steps) step.run(&step, {&whole, 1}, context);
}

void start_cluster(Cluster& cluster, const Launch& launch, std::uint64_t index) {
  const auto threads = static_cast<std::uint32_t>(volume(launch.facts.block));
  const std::uint32_t warps = (threads + warp_size - 1) / warp_size;
  cluster.launch = &launch;
  cluster.serial = mix_hash(launch.facts.grid_id, 0) + index;
  cluster.live_blocks = launch.facts.blocks_per_cluster;
  cluster.blocks.resize(cluster.live_blocks);
  index_threads(cluster, launch.facts.block, warps);
  for (std::uint32_t rank = 0; rank < cluster.live_blocks; ++rank) {
    Block& block = cluster.blocks[rank];
    block.facts = facts_of_block(launch, index, rank);
    start_block(block, launch, threads, warps);
    if (Observer* observer = launch.environment->warp_observer()) observer->on_block_start(launch, block);
  }
}

void advance_cluster(Cluster& cluster) {
  const Launch& launch = *cluster.launch;
  Block& block = cluster.blocks.front();
  BlockFacts& facts = block.facts;
  ++cluster.serial;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint32_t next = facts.index[axis] + 1 != launch.facts.grid[axis] ? facts.index[axis] + 1 : 0;
    facts.index[axis] = facts.cluster_index[axis] = next;
    if (next != 0) break;
  }
  if (++facts.multiprocessor == launch.environment->device().multiprocessors) facts.multiprocessor = 0;
  clear_shared(block, launch);
}

void enter_cluster(Context& context, Cluster& cluster) {
  const Launch& launch = *cluster.launch;
  context.launch = &launch;
  context.cluster = &cluster;
  context.invariants = const_cast<std::byte*>(launch.invariants.data()) + launch.executable->literals.size();
  context.contacts = {};
  if (context.rows.size() < launch.executable->most_operands) context.rows.resize(launch.executable->most_operands);
}

void enter_block(Context& context, Block& block) {
  const std::uint32_t floor = context.executable().program.shared.floor;
  context.block = &block;
  context.shared = {block.facts.shared_origin + floor, shared_window_bytes(*context.launch) - floor,
                    block.shared.data() + floor};
}

void rethrow_as_fault(const Cluster& cluster, const Context& context) {
  try {
    throw;
  } catch (const Trap& trap) {
    throw fault_of_thread(cluster, *context.block, *context.warp, trap);
  } catch (const std::bad_alloc&) {
    throw fault_in(cluster, FaultKind::out_of_memory, "the host has no memory left for the kernel's threads");
  }
}

TurnEnd run_turn(Cluster& cluster, Context& context, const TurnRules& rules) {
  try {
    return Turn(cluster, context, rules).run();
  } catch (...) {
    rethrow_as_fault(cluster, context);
  }
}

}  // namespace warpemu::emulator
