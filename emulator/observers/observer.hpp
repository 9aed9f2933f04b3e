// The one interface through which tools watch a machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "emulator/fault.hpp"
#include "emulator/lanes.hpp"
#include "emulator/observers/notes.hpp"
#include "isa/types.hpp"

namespace warpemu::emulator {

class GlobalMemory;
struct Allocation;
struct Block;
struct Context;
struct Launch;
struct Member;
struct Party;
struct Step;
struct Warp;
namespace ir {
struct Op;
}

enum class AccessKind : std::uint8_t { load, store, atomic };

/// Some lanes of a warp at an instruction. The state is the machine's own, and valid during the call.
struct WarpEvent {
  const Launch& launch;
  const Block& block;
  const Warp& warp;
  Site site;
  LaneMask lanes;
  /// Its block and warp are those that run, which for a copy that lands need not be the copy's issuer.
  const Context& context;
  /// The operation that the lanes are at. Null for a copy that lands, and for an exit.
  const ir::Op* op = nullptr;
  /// Their registers, for a load, store or atomic that is no effect. A function may have none.
  std::byte* frame = nullptr;
};

/// An asynchronous copy announces what it writes, and what it reads late, twice.
enum class Timing : std::uint8_t { at_once, started, landed };

/// Its semantics and scope are those of the instruction: see `ordering_of`.
struct AccessEvent {
  static constexpr std::uint32_t no_mbarrier = ~std::uint32_t{0};

  AccessKind kind;
  /// The space that `addresses` are in. Constant memory is reported as the global memory that holds it.
  isa::Space space;
  const isa::Row& addresses;
  unsigned bytes;
  Timing timing = Timing::at_once;
  /// For a copy that reports to an mbarrier, its offset into the `Block::shared` that the copy writes.
  std::uint32_t mbarrier = no_mbarrier;
};

/// What orders accesses, apart from a block's barriers, exchanges and the accesses themselves.
struct SyncEvent {
  enum class Kind : std::uint8_t {
    fence,
    cluster_arrival,
    /// All have arrived. The lanes are the first to find that.
    cluster_completion,
    cluster_departure,
    mbarrier_arrival,
    /// The bytes of a copy that has landed are about to count.
    mbarrier_delivery,
    /// A wait has found its phase complete.
    mbarrier_departure,
    /// `wgmma.wait_group` has found that the other warps of the group are as far.
    warp_group_wait,
    /// A kernel's `cudaDeviceSynchronize` has found the block's children done.
    children_wait,
  };

  Kind kind;
  /// For an mbarrier: its block, its offset into `Block::shared`, and the parity of the phase in question.
  const Block* owner = nullptr;
  std::uint32_t offset = 0;
  bool parity = false;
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
  /// Those of its task, which a tail launch takes over from its parent. Null on submission.
  const Notes* task = nullptr;
  bool is_host_function = false;
};

/// A copy or a fill. An address is 0 for the host's own memory, and for the source of a fill.
struct CopyEvent {
  const GlobalMemory& memory;
  std::uint64_t to;
  std::uint64_t from;
  std::uint64_t bytes;
  /// Those of the transfer that makes it. Null when the host does.
  const Notes* task;
};

class Observer {
 public:
  virtual ~Observer() = default;

  /// Whether it wants the events of warps and blocks. Otherwise kernels pay nothing.
  [[nodiscard]] virtual bool watches_warps() const { return true; }
  /// Whether it wants `on_instruction` too. Kernels are then lowered without optimisation, and run a warp at a time.
  [[nodiscard]] virtual bool watches_instructions() const { return watches_warps(); }
  /// Whether it wants `on_access`, `on_poll` and `on_exchange` for operations too, and not only for effects.
  [[nodiscard]] virtual bool watches_accesses() const { return true; }
  /// Whether kernels get `mark` operations, by which PTX's instructions can be counted in optimised code.
  [[nodiscard]] virtual bool watches_marks() const { return false; }
  /// Whether it wants `on_step` for this operation. Asked when a kernel is assembled.
  [[nodiscard]] virtual bool watches_step(const ir::Op& /*op*/) const { return false; }
  /// Whether it wants the events of tasks. A stream's last ticket is then kept until the host has waited for it.
  [[nodiscard]] virtual bool watches_order() const { return false; }
  /// Whether events of different clusters may arrive at once, from different threads.
  [[nodiscard]] virtual bool takes_blocks_in_parallel() const { return false; }

  /// Before each PTX instruction, with the lanes that have reached it, whatever its guard says.
  virtual void on_instruction(const WarpEvent& /*where*/) {}
  /// Before a lowered operation and its guard, for one or more warps of `context.block`. The step has the operation's
  /// `op`, `result` and `sources`.
  virtual void on_step(const Step& /*step*/, std::span<const Member> /*members*/, const Context& /*context*/) {}
  /// Before the access happens or is checked, with the lanes that make it.
  virtual void on_access(const WarpEvent& /*where*/, const AccessEvent& /*access*/) {}
  /// After an atomic with a result, or a volatile, relaxed or acquiring load, has read memory.
  virtual void on_poll(const WarpEvent& /*where*/, const AccessEvent& /*access*/) {}
  /// When lanes that name each other have met, before they exchange anything: `bar.warp.sync`, `shfl.sync` and their
  /// kin. Each party's last source is its member masks. `where` has the first party's site, and all their lanes.
  virtual void on_exchange(const WarpEvent& /*where*/, std::span<const Party> /*parties*/) {}
  virtual void on_sync(const WarpEvent& /*where*/, const SyncEvent& /*sync*/) {}
  /// When a warp arrives at a barrier, once for each place at which it has lanes.
  virtual void on_barrier_arrival(const WarpEvent& /*where*/, unsigned /*number*/, bool /*waits*/) {}
  /// When a barrier completes. `warps` has a bit for each warp that arrived.
  virtual void on_barrier(const Launch& /*launch*/, const Block& /*block*/, unsigned /*number*/,
                          std::uint32_t /*warps*/) {}
  /// At the call, once the callee's frame is open, and at the `ret`, while it still is. `frame` is into `Warp::frames`.
  virtual void on_call(const WarpEvent& /*where*/, std::uint32_t /*frame*/) {}
  virtual void on_return(const WarpEvent& /*where*/, std::uint32_t /*frame*/) {}
  /// When one thread's launch of a grid has been accepted.
  virtual void on_child_launch(const WarpEvent& /*where*/) {}
  /// While the lanes are still live. The site has no instruction.
  virtual void on_exit(const WarpEvent& /*where*/) {}

  virtual void on_block_start(const Launch& /*launch*/, const Block& /*block*/) {}
  virtual void on_block_end(const Launch& /*launch*/, const Block& /*block*/) {}

  // From here to `on_fault`, events come one at a time, under the scheduler's lock.

  /// A grid ends with its own blocks, not its children's.
  virtual void on_work_submit(const WorkEvent& /*work*/) {}
  virtual void on_work_start(const WorkEvent& /*work*/) {}
  virtual void on_work_end(const WorkEvent& /*work*/) {}

  /// A task is a piece of work or a marker, with its tail launches. Those of one stream run in turn, each with all its
  /// children; 0 is no stream. `requester` is null for the host.
  virtual void on_task_submit(const Notes& /*task*/, std::uint64_t /*stream*/, const WarpEvent* /*requester*/) {}
  /// `later` has had to wait for `earlier`, which is done, or would have had to.
  virtual void on_task_order(const Notes& /*earlier*/, const Notes& /*later*/) {}
  /// The host has learnt that the task is done.
  virtual void on_host_wait(const Notes& /*task*/) {}
  /// The fault that stops the machine.
  virtual void on_fault(const Fault& /*fault*/) {}

  /// These two come under the lock of `GlobalMemory`.
  virtual void on_allocate(const Allocation& /*allocation*/) {}
  virtual void on_release(const Allocation& /*allocation*/) {}
  /// Before it happens.
  virtual void on_copy(const CopyEvent& /*copy*/) {}
};

}  // namespace warpemu::emulator
