// The one interface through which tools watch a machine.
#pragma once

#include <cstdint>
#include <string_view>

#include "emulator/fault.hpp"
#include "emulator/lanes.hpp"
#include "isa/types.hpp"

namespace warpemu::emulator {

struct Allocation;
struct Block;
struct Launch;
struct Warp;

enum class AccessKind : std::uint8_t { load, store, atomic };

/// Some lanes of a warp at an instruction. The state is the machine's own, and valid during the call.
struct WarpEvent {
  const Launch& launch;
  const Block& block;
  const Warp& warp;
  Site site;
  LaneMask lanes;
};

struct AccessEvent {
  AccessKind kind;
  /// The space that `addresses` are in. Constant memory is reported as the global memory that holds it.
  isa::Space space;
  const isa::Row& addresses;
  unsigned bytes;
};

/// A grid, a copy or a host function.
struct WorkEvent {
  /// Counts from 1, in the order of submission.
  std::uint64_t id;
  /// The grid that asked for it, or 0 for the host.
  std::uint64_t parent;
  std::uint64_t stream;
  /// The kernel's, or what a copy calls itself.
  std::string_view name;
  /// Null unless it is a grid.
  const Launch* launch;
  /// In nanoseconds, and later for each event. Under a schedule seed it only counts them, a microsecond each.
  std::uint64_t time;
  /// Work that starts after a fault does not run, and work that ends after one was cut short.
  bool is_after_fault;
};

class Observer {
 public:
  virtual ~Observer() = default;

  /// Whether it wants the events of instructions, accesses, barriers and blocks. Kernels are then lowered without
  /// optimisation; otherwise they pay nothing.
  [[nodiscard]] virtual bool watches_warps() const { return true; }
  /// Whether events of different blocks may arrive at once, from different threads.
  [[nodiscard]] virtual bool takes_blocks_in_parallel() const { return false; }

  /// Before each PTX instruction, with the lanes that have reached it, whatever its guard says.
  virtual void on_instruction(const WarpEvent& /*where*/) {}
  /// Before the access happens or is checked, with the lanes that make it.
  virtual void on_access(const WarpEvent& /*where*/, const AccessEvent& /*access*/) {}
  /// When a barrier completes. `warps` has a bit for each warp that arrived.
  virtual void on_barrier(const Launch& /*launch*/, const Block& /*block*/, unsigned /*number*/,
                          std::uint32_t /*warps*/) {}

  virtual void on_block_start(const Launch& /*launch*/, const Block& /*block*/) {}
  virtual void on_block_end(const Launch& /*launch*/, const Block& /*block*/) {}

  /// These three come one at a time, under the scheduler's lock. A grid ends with its own blocks, not its children's.
  virtual void on_work_submit(const WorkEvent& /*work*/) {}
  virtual void on_work_start(const WorkEvent& /*work*/) {}
  virtual void on_work_end(const WorkEvent& /*work*/) {}

  virtual void on_allocate(const Allocation& /*allocation*/) {}
  virtual void on_release(const Allocation& /*allocation*/) {}
  /// Before the host reads (`load`) or writes (`store`) device memory.
  virtual void on_copy(AccessKind /*kind*/, std::uint64_t /*address*/, std::uint64_t /*bytes*/) {}
};

}  // namespace warpemu::emulator
