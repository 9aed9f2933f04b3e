// The state of running blocks. It is plain data: nothing of it is on a host stack, so a cluster can be set aside,
// copied, shown, or resumed by another thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/environment.hpp"
#include "emulator/facts.hpp"
#include "emulator/interpreter/executable.hpp"
#include "emulator/interpreter/transfers/pending.hpp"

namespace warpemu::emulator {

class LoadedModule;
struct Brood;
struct Grid;

/// One grid's code, shape and arguments. Constant while its blocks run.
struct Launch {
  /// Keeps `executable` alive.
  std::shared_ptr<LoadedModule> module;
  const Executable* executable = nullptr;
  Environment* environment = nullptr;
  /// What the scheduler knows of it.
  Grid* grid = nullptr;
  LaunchFacts facts;
  std::vector<std::byte> arguments;
  /// 0 for a launch by the host.
  unsigned depth = 0;
  /// Which of the machine's devices it runs on.
  unsigned device = 0;
  /// Filled by `compute_invariants`.
  AlignedBytes invariants;
  Notes notes;
};

/// One activation of a function, by the lanes that made the call together.
struct Frame {
  const Routine* routine = nullptr;
  AlignedBytes registers;
  std::uint32_t caller = 0;
  /// The call's step in the caller.
  std::uint32_t call_pc = 0;
  std::uint32_t depth = 0;
  /// Those that have not yet left it.
  LaneMask lanes = 0;
  std::array<std::uint32_t, warp_size> stack_tops_on_entry{};
};

enum class Wait : std::uint8_t {
  none,
  /// It seemed to wait for another thread, and lets others run first.
  parked,
  /// For the other lanes of a member mask.
  members,
  /// At a barrier, for the rest of its warp and then for other warps.
  barrier,
};

/// Lanes that are at one place.
struct Group {
  std::uint32_t frame = 0;
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
  Wait wait = Wait::none;
  /// How often it has parked with just these lanes.
  std::uint8_t parks = 0;
};

/// The local memory of a warp's threads, a stack a lane, growing upwards.
struct Stacks {
  AlignedBytes bytes;
  /// From one lane's stack to the next.
  std::uint32_t stride = 0;
  std::array<std::uint32_t, warp_size> tops{};

  [[nodiscard]] std::byte* of_lane(unsigned lane) { return bytes.data() + std::size_t{lane} * stride; }
};

/// What the first lane of a poll asked and saw, for the report of a hang.
struct Poll {
  /// Its instruction is null when there has been no poll.
  Site site;
  isa::Space space = isa::Space::generic;
  std::uint64_t address = 0;
  std::uint64_t value = 0;
};

struct Warp {
  std::uint32_t index = 0;
  /// Lanes that exist and have not exited. Each is in exactly one group, unless there is none: all are then at the
  /// kernel's first step.
  LaneMask live = 0;
  std::vector<Group> groups;
  /// The first is the kernel's.
  std::vector<Frame> frames;
  std::vector<std::uint32_t> vacant_frames;
  /// Whether all its lanes wait at barriers or for members, so that only another warp's arrival can move it.
  bool is_blocked = false;
  /// For how many steps one group has kept others of the warp from running.
  std::int64_t starving_steps = 0;
  Stacks stacks;
  /// Lanes that have arrived at the cluster's barrier since it last completed.
  LaneMask at_cluster_barrier = 0;
  /// How many `wgmma.mma_async` it has run.
  std::uint64_t group_products = 0;
  WarpTransfers transfers;
  /// Hashes of what polls have lately seen. Seeing the same again is the sign of waiting.
  std::array<std::uint32_t, 32> recent_polls{};
  Poll last_poll;
  /// What `cudaGetLastError` would give each thread.
  std::array<std::uint16_t, warp_size> last_errors{};
};

struct Barrier {
  /// In threads, counting every warp as 32. Zero stands for all that have not exited.
  std::uint32_t expected = 0;
  std::uint32_t arrived = 0;
  /// A bit a warp: all that have arrived, and those of them that wait.
  std::uint32_t warps = 0;
  std::uint32_t waiting_warps = 0;
  /// For reductions: the threads that voted, and those whose predicate held.
  std::uint32_t votes = 0;
  std::uint32_t ayes = 0;
};

inline constexpr unsigned barriers_per_block = 16;
inline constexpr unsigned most_warps_per_block = 32;

struct Block {
  BlockFacts facts;
  /// The whole window, from offset zero.
  AlignedBytes shared;
  std::vector<Warp> warps;
  std::uint32_t live_warps = 0;
  std::array<Barrier, barriers_per_block> barriers{};
  /// A bit for each barrier that it has used.
  std::uint32_t used_barriers = 0;
  BlockTransfers transfers;
  /// Null until it launches a child or makes a copy.
  std::shared_ptr<Brood> brood;
  Notes notes;
};

/// The blocks that must be resident together, and run on one host thread at a time. Without clusters that is one.
struct Cluster {
  const Launch* launch = nullptr;
  std::vector<Block> blocks;
  /// A hash of which cluster of which grid it is.
  std::uint64_t serial = 0;
  std::uint32_t live_blocks = 0;
  /// What the frames of all calls in progress take on the host.
  std::size_t call_bytes = 0;

  /// `%tid.x`, `.y` and `.z`, a row each, for each warp of a block of this shape.
  AlignedBytes thread_indices;
  isa::Extent indexed_shape{};
  /// Left by warps that have exited.
  std::vector<AlignedBytes> spare_stacks;
};

}  // namespace warpemu::emulator
