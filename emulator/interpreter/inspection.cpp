#include "emulator/interpreter/inspection.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/transfers/mbarrier.hpp"
#include "emulator/interpreter/warp/groups.hpp"
#include "emulator/observers/labels.hpp"

namespace warpemu::emulator {
namespace {

Site site_of(const Frame& frame, std::uint32_t pc) {
  return {frame.routine->function->source, frame.routine->steps[pc].op->origin};
}

std::vector<Site> stack_of(const Launch& launch, const Warp& warp, unsigned lane) {
  const auto group = std::ranges::find_if(warp.groups, [&](const Group& g) { return (g.lanes & lane_bit(lane)) != 0; });
  const isa::Function& kernel = launch.executable->kernel();
  if (group == warp.groups.end()) return {{&kernel, kernel.body.empty() ? nullptr : &kernel.body.front()}};
  std::vector<Site> stack = calls_of(warp, lane);
  stack.insert(stack.begin(), site_of(warp.frames[group->frame], group->pc));
  return stack;
}

std::uint32_t source_of(const Launch& launch, const Warp& warp, const Group& group, ir::Value value) {
  const Frame& frame = warp.frames[group.frame];
  const std::int32_t place = launch.executable->place_of(*frame.routine, value);
  const std::byte* base =
      place < 0 ? launch.invariants.data() + launch.executable->literals.size() : frame.registers.data();
  return reinterpret_cast<const std::uint32_t*>(base + place)[first_lane(group.lanes)];
}

std::string describe_barrier(const Launch& launch, const Block& block, const Warp& warp, const Group& group) {
  const std::uint32_t number = source_of(launch, warp, group, step_of(warp, group).op->sources[0]);
  if (number >= barriers_per_block || (block.barriers[number].waiting_warps >> warp.index & 1) == 0) {
    return fmt::format("at barrier {}, for the other lanes of the warp", number);
  }
  const Barrier& barrier = block.barriers[number];
  return fmt::format("at barrier {}, where {} of {} threads have arrived", number, barrier.arrived,
                     barrier.expected != 0 ? barrier.expected : block.live_warps * warp_size);
}

std::string describe_poll(const Launch& launch, const Poll& poll) {
  const SpaceAddress place = poll.space == isa::Space::generic ? resolve_generic(launch, poll.address)
                                                               : SpaceAddress{poll.space, poll.address};
  const std::uint64_t first_offset =
      place.space == isa::Space::shared ? launch.executable->program.shared.static_begin : 0;
  const std::string where =
      place.space == isa::Space::global
          ? launch.environment->memory().describe(place.address, 1)
          : fmt::format("at offset {} of {} memory",
                        static_cast<std::int64_t>(place.address % (1U << shared_rank_shift) - first_offset),
                        isa::name_of(place.space));
  if (poll.site.instruction->form->mnemonic == "mbarrier") {
    return fmt::format("for the mbarrier {}, which {}", where, Mbarrier(poll.value).describe());
  }
  return fmt::format("for a change of the value {} {}", poll.value, where);
}

/// Where a group waits, and the rest of the sentence "threads … wait".
std::pair<Site, std::string> describe_wait(const Launch& launch, const Block& block, const Warp& warp,
                                           const Group& group) {
  const Site site = site_of(warp.frames[group.frame], group.pc);
  const ir::Op& op = *step_of(warp, group).op;
  if (group.wait == Wait::barrier) return {site, describe_barrier(launch, block, warp, group)};
  if (group.wait == Wait::members) {
    const LaneMask members = source_of(launch, warp, group, op.sources.back());
    return {site, fmt::format("for lanes {:#010x} of the member mask", members & warp.live & ~group.lanes)};
  }
  const bool retries = group.wait == Wait::parked && op.code == ir::Code::effect && op.origin != nullptr;
  if (retries && op.origin->form->mnemonic == "barrier") return {site, "for the rest of the cluster"};
  if (retries && op.origin->form->mnemonic == "call") return {site, "for child grids"};
  if (warp.last_poll.site.instruction == nullptr) return {site, "in a loop"};
  return {warp.last_poll.site, describe_poll(launch, warp.last_poll)};
}

/// Threads of one block that wait for the same.
struct Crowd {
  Site site;
  std::string reason;
  std::uint32_t lowest;
  std::uint32_t highest;
  std::uint32_t count;

  [[nodiscard]] std::string subject() const {
    if (count == 1) return fmt::format("thread {}", lowest);
    if (count == highest - lowest + 1) return fmt::format("threads {} to {}", lowest, highest);
    return fmt::format("{} of threads {} to {}", count, lowest, highest);
  }
};

std::vector<Crowd> find_crowds(const Launch& launch, const Block& block) {
  std::vector<Crowd> crowds;
  for (const Warp& warp : block.warps) {
    for (const Group& group : warp.groups) {
      const std::pair<Site, std::string> wait = describe_wait(launch, block, warp, group);
      const std::uint32_t lowest = warp.index * warp_size + first_lane(group.lanes);
      auto crowd = std::ranges::find_if(crowds, [&](const Crowd& other) {
        return other.site.instruction == wait.first.instruction && other.reason == wait.second;
      });
      if (crowd == crowds.end()) crowd = crowds.insert(crowd, {wait.first, wait.second, lowest, lowest, 0});
      crowd->lowest = std::min(crowd->lowest, lowest);
      const auto width = static_cast<std::uint32_t>(std::bit_width(group.lanes));
      crowd->highest = std::max(crowd->highest, warp.index * warp_size + width - 1);
      crowd->count += static_cast<std::uint32_t>(std::popcount(group.lanes));
    }
  }
  return crowds;
}

/// Those that the warp runs first. Lanes further on are only waiting for them to catch up.
LaneMask running_lanes(const Warp& warp) {
  if (warp.groups.empty()) return warp.live;
  const auto is_held = [](const Group& group) { return group.wait == Wait::barrier || group.wait == Wait::members; };
  const Group& first = *std::ranges::min_element(warp.groups, {}, [&](const Group& group) {
    return std::tuple(is_held(group), ~warp.frames[group.frame].depth, group.pc);
  });
  return is_held(first) ? 0 : first.lanes;
}

std::uint64_t hash_bytes(std::uint64_t hash, const void* bytes, std::size_t count) {
  return mix_hash(hash, std::hash<std::string_view>()({static_cast<const char*>(bytes), count}));
}

std::uint64_t hash_warp(std::uint64_t hash, const Warp& warp) {
  hash = mix_hash(mix_hash(hash, warp.at_cluster_barrier), static_cast<std::uint64_t>(warp.starving_steps));
  for (const Group& group : warp.groups) {
    hash = mix_hash(mix_hash(mix_hash(hash, group.frame), group.pc), group.lanes);
  }
  for (const Frame& frame : warp.frames) {
    if (frame.depth == 0 || frame.lanes != 0)
      hash = hash_bytes(hash, frame.registers.data(), frame.routine->layout.bytes);
  }
  return hash_bytes(hash, warp.stacks.bytes.data(), warp.stacks.bytes.size());
}

}  // namespace

std::vector<Site> calls_of(const Warp& warp, unsigned lane) {
  const auto group = std::ranges::find_if(warp.groups, [&](const Group& g) { return (g.lanes & lane_bit(lane)) != 0; });
  std::vector<Site> calls;
  if (group == warp.groups.end()) return calls;
  for (const Frame* frame = &warp.frames[group->frame]; frame->depth != 0; frame = &warp.frames[frame->caller]) {
    calls.push_back(site_of(warp.frames[frame->caller], frame->call_pc));
  }
  return calls;
}

Fault fault_of_thread(const Cluster& cluster, const Block& block, const Warp& warp, const Trap& trap) {
  const Launch& launch = *cluster.launch;
  Fault fault(trap.kind, trap.message);
  fault.module = launch.executable->image->shared_module();
  fault.kernel = &launch.executable->kernel();
  fault.thread = {block.facts.index, point_at(warp.index * warp_size + trap.lane, launch.facts.block)};
  fault.stack = stack_of(launch, warp, trap.lane);
  return fault;
}

Fault fault_in(const Cluster& cluster, FaultKind kind, std::string message) {
  for (const bool takes_any : {false, true}) {
    for (const Block& block : cluster.blocks) {
      for (const Warp& warp : block.warps) {
        const LaneMask lanes = takes_any ? warp.live : running_lanes(warp);
        if (lanes != 0) return fault_of_thread(cluster, block, warp, {kind, first_lane(lanes), std::move(message)});
      }
    }
  }
  const Block& block = cluster.blocks.front();
  return fault_of_thread(cluster, block, block.warps.front(), {kind, 0, std::move(message)});
}

std::vector<Note> describe_waits(const Cluster& cluster) {
  const Launch& launch = *cluster.launch;
  std::vector<Note> notes;
  for (const Block& block : cluster.blocks) {
    for (const Crowd& crowd : find_crowds(launch, block)) {
      notes.push_back({launch.executable->image->shared_module(), crowd.site,
                       fmt::format("{} of block {} of '{}' wait{} {}", crowd.subject(), label_point(block.facts.index),
                                   launch.executable->kernel().name, crowd.count == 1 ? "s" : "", crowd.reason)});
    }
  }
  return notes;
}

Fault describe_deadlock(const Cluster& cluster) {
  Fault fault = fault_in(cluster, FaultKind::deadlock,
                         "deadlock: every thread of the block waits at a barrier that can never complete");
  fault.notes = describe_waits(cluster);
  return fault;
}

std::uint64_t fingerprint(const Cluster& cluster) {
  std::uint64_t hash = 0;
  for (const Block& block : cluster.blocks) {
    hash = hash_bytes(hash, block.shared.data(), block.shared.size());
    hash = hash_bytes(hash, block.barriers.data(), sizeof block.barriers);
    for (const Warp& warp : block.warps) {
      if (warp.live != 0) hash = hash_warp(hash, warp);
    }
  }
  return hash;
}

}  // namespace warpemu::emulator
