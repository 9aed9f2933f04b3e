// What a session shows of a run. All are copies, except that sites and names point into the session's module.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emulator/fault.hpp"
#include "isa/computation.hpp"

namespace warpemu::debugger {

using emulator::Site;
using isa::LaneMask;
using isa::warp_size;

/// How many instructions have run, a warp's counting once. The instruction "at" a moment is the one about to run.
using Moment = std::uint64_t;

struct WarpId {
  /// A `Work::id`.
  std::uint64_t grid = 0;
  isa::Extent block{};
  std::uint32_t warp = 0;

  friend auto operator<=>(const WarpId&, const WarpId&) = default;
};

struct Thread {
  WarpId warp;
  unsigned lane = 0;
};

/// Some lanes of a warp run one instruction.
struct Event {
  Moment moment = 0;
  WarpId warp;
  Site site;
  /// Those that have reached it, and those of them whose guard holds.
  LaneMask lanes = 0;
  LaneMask passing = 0;
  /// How many calls deep they are.
  std::uint32_t depth = 0;
};

enum class AccessKind : std::uint8_t { load, store, atomic };

struct Access {
  AccessKind kind = AccessKind::load;
  /// Global, shared or local, also for a generic access. Constant memory counts as the global memory that holds it.
  isa::Space space = isa::Space::global;
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;
  /// By lane. A shared one is an offset into the window of the block that holds it.
  isa::Row addresses{};
};

struct Details {
  /// As a rule one at most. A system call or an asynchronous copy makes several.
  std::vector<Access> accesses;
  /// For `shfl`, the lane that each lane reads.
  std::optional<std::array<std::uint8_t, warp_size>> shuffle_sources;
};

enum class Wait : std::uint8_t {
  /// It is the group that the warp runs next.
  none,
  /// For the lanes that went another way to catch up, or just for its turn.
  turn,
  /// It polls memory, or waits for children or for its cluster.
  polling,
  /// For the other lanes of its member mask.
  members,
  barrier,
};

/// Lanes of a warp that are at one place.
struct Group {
  LaneMask lanes = 0;
  Site site;
  std::uint32_t depth = 0;
  Wait wait = Wait::none;
  /// With `Wait::barrier`, its number.
  std::uint32_t barrier = 0;
};

struct WarpState {
  WarpId id;
  /// The lanes that it started with, and those that have not exited.
  LaneMask lanes = 0;
  LaneMask live = 0;
  /// The one that runs next comes first. Empty once it has exited.
  std::vector<Group> groups;
};

struct Register {
  std::string name;
  /// For one that is declared as bits, what the function's instructions take it for, if they agree.
  isa::Type type = isa::Type::none;
  /// By lane, extended with zeros. A `.b128` has its upper half in `upper`.
  isa::Row values{};
  isa::Row upper{};
  /// The lanes in which it has a value, and those in which the warp's latest instruction gave it one.
  LaneMask written = 0;
  LaneMask changed = 0;
};

/// A grid or a copy. Moments that have not been reached yet are empty.
struct Work {
  /// Counts from 1, in the order of submission.
  std::uint64_t id = 0;
  /// The grid that asked for it, or 0 for the host.
  std::uint64_t parent = 0;
  /// As `emulator::label_stream` takes it.
  std::uint64_t stream = 0;
  /// Null for a copy.
  const isa::Function* kernel = nullptr;
  /// Demangled.
  std::string name;
  isa::Extent grid{};
  isa::Extent block{};
  /// The instruction that asked for it, unless the host did.
  std::optional<Event> request;
  Moment submitted = 0;
  std::optional<Moment> started;
  /// A grid ends with its own blocks, not its children's.
  std::optional<Moment> ended;
};

/// Some memory. It need not be valid.
struct Range {
  /// Global, shared or local.
  isa::Space space = isa::Space::global;
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  /// Shared memory is that of this warp's block, and local memory that of this lane.
  WarpId warp;
  unsigned lane = 0;
};

/// A buffer of the job, or a variable of the module.
struct Symbol {
  std::string name;
  isa::Type type = isa::Type::none;
  /// The outermost extent first. Empty for a scalar.
  std::vector<std::uint64_t> shape;
  Range range;
};

/// The sanitizer's report of a bug, where it first happens.
struct Finding {
  /// The first at which it has happened.
  Moment moment = 0;
  std::string text;
};

struct Write {
  /// What it wrote is there from the next moment on.
  Moment moment = 0;
  /// Empty for a copy or a fill in a stream. An asynchronous copy gives the instruction that started it.
  std::optional<Event> event;
  /// The lanes that wrote.
  LaneMask lanes = 0;
};

}  // namespace warpemu::debugger
