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

namespace warpemu::emulator {

/// One grid's code, shape and arguments. Constant while its blocks run.
struct Launch {
  std::shared_ptr<const Executable> executable;
  Environment* environment = nullptr;
  LaunchFacts facts;
  std::vector<std::byte> arguments;
  /// 0 for a launch by the host.
  unsigned depth = 0;
  /// Filled by `prepare_launch`.
  AlignedBytes invariants;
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
  /// At a barrier, for the rest of its warp.
  own_warp,
  /// At a barrier, for other warps.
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

struct Warp {
  std::uint32_t index = 0;
  /// Lanes that exist and have not exited. Each is in exactly one group.
  LaneMask live = 0;
  std::vector<Group> groups;
  /// The first is the kernel's.
  std::vector<Frame> frames;
  std::vector<std::uint32_t> vacant_frames;
  /// What the registers of all calls in progress take on the host.
  std::size_t call_bytes = 0;
  /// Whether it has run yet. Until then, and once it has exited, it has no registers and no stacks.
  bool has_started = false;
  Stacks stacks;
  /// Lanes that have arrived at the cluster's barrier since it last completed.
  LaneMask at_cluster_barrier = 0;
  /// Hashes of what polls have lately seen. Seeing the same again is the sign of waiting.
  std::array<std::uint32_t, 32> recent_polls{};
};

struct Barrier {
  /// In threads, counting every warp as 32. Zero stands for all that have not exited.
  std::uint32_t expected = 0;
  std::uint32_t arrived = 0;
  /// A bit a warp.
  std::uint32_t warps = 0;
  /// For reductions: the threads that voted, and those whose predicate held.
  std::uint32_t votes = 0;
  std::uint32_t ayes = 0;
};

inline constexpr unsigned barriers_per_block = 16;

struct Block {
  BlockFacts facts;
  /// The whole window, from offset zero.
  AlignedBytes shared;
  std::vector<Warp> warps;
  std::uint32_t live_warps = 0;
  std::array<Barrier, barriers_per_block> barriers{};
};

/// The blocks that must be resident together, and run on one host thread at a time. Without clusters that is one.
struct Cluster {
  const Launch* launch = nullptr;
  std::vector<Block> blocks;
  /// Differs between all clusters of a machine.
  std::uint64_t serial = 0;

  /// `%tid.x`, `.y` and `.z`, a row each, for each warp of a block of this shape.
  AlignedBytes thread_indices;
  isa::Extent indexed_shape{};
  /// Left by warps that have exited. Using it again keeps warps that run one after another in the cache.
  std::vector<AlignedBytes> spare_registers;
  std::vector<AlignedBytes> spare_stacks;
};

}  // namespace warpemu::emulator
