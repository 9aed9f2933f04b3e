// What handlers see of the warp that they run, and how they hand it back.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "emulator/interpreter/state.hpp"

namespace warpemu::emulator {

/// Addresses that lie side by side on the host.
struct Region {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::byte* host = nullptr;
  /// Not zero for local memory, where each lane has its own.
  std::size_t lane_stride = 0;

  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t bytes) const {
    return offset < size && bytes <= size - offset;
  }
};

/// Why a handler gave its group back to the warp. Unless said otherwise, lanes not named go on with the next step.
struct Pause {
  enum class Reason : std::uint8_t {
    split,  ///< The lanes take the step's branch.
    loop,   ///< The whole group has taken a back edge to the step, and the budget is spent.
    yield,  ///< The whole group goes on at the step, once those that it may have released have had their turn.
    defer,  ///< The step changes where its lanes are or what they wait for, which is the warp's business.
    retry,  ///< The lanes must try the step again after others have run.
  };

  Reason reason = Reason::yield;
  const Step* step = nullptr;
  LaneMask lanes = 0;
};

/// Signs of waiting and of progress, gathered while a group runs.
struct Signs {
  /// It read something that another thread could change, and changed nothing itself.
  bool polled = false;
  /// A poll saw exactly what an earlier one saw.
  bool repeated = false;
  /// It changed something that another thread could be polling.
  bool released = false;
};

/// What a cluster did during one turn that tells the scheduler whether it works or waits, and for what.
struct Contacts {
  /// Some thread waited, for another of the cluster or for anything else.
  bool waited = false;
  /// Some thread changed what another of the cluster could be polling.
  bool released = false;
  bool polled_outside = false;
  bool waited_outside = false;
  bool wrote_outside = false;
  bool read_clock = false;
  bool awaits_children = false;
  bool awaits_launch_pool = false;
  std::uint32_t sleep_nanoseconds = 0;
};

/// One for each host thread. Nothing in it outlives a cluster's turn.
struct Context {
  /// The end of the launch's invariants.
  std::byte* invariants = nullptr;
  const GlobalMemory* memory = nullptr;
  Region shared;
  /// Steps left in the warp's slice. Loops and calls draw on it.
  std::int64_t budget = 0;
  /// What was taken from the budget to stop the group at its next back edge.
  std::int64_t withheld = 0;
  Pause paused;
  Signs signs;
  Contacts contacts;

  const Launch* launch = nullptr;
  Cluster* cluster = nullptr;
  Block* block = nullptr;
  Warp* warp = nullptr;
  const Routine* routine = nullptr;
  /// Null unless one watches warps.
  Observer* observer = nullptr;
  std::uint64_t barriers_completed = 0;
  /// Roughly all that the interpreter has run on this thread.
  std::uint64_t steps_run = 0;
  /// Room for the operands of one operation.
  std::vector<isa::Row> rows;
  /// Room for the members that pass a guard.
  std::array<Member, most_warps_per_block> guarded{};
  /// A timeout, an interrupt or another cluster's fault. Asking may read the clock.
  std::function<std::optional<Trap>()> cause_to_stop;
  std::uint32_t effects_run = 0;

  /// The result lies beyond every step, so that one comparison serves both to stop here and to reconverge.
  const Step* pause(Pause::Reason reason, const Step* step, LaneMask lanes = 0) {
    paused = {reason, step, lanes};
    return paused_mark();
  }
  [[nodiscard]] static const Step* paused_mark() { return std::bit_cast<const Step*>(~std::uintptr_t{0}); }

  template <class T>
  [[nodiscard, gnu::always_inline]] T* at(std::byte* frame, std::int32_t place) const {
    return reinterpret_cast<T*>((place < 0 ? invariants : frame) + place);
  }

  [[nodiscard]] const Executable& executable() const { return *launch->executable; }
  [[nodiscard]] Environment& environment() const { return *launch->environment; }
  [[nodiscard]] WarpEvent event(const ir::Op& op, LaneMask lanes) const {
    return {*launch, *block, *warp, {routine->function->source, op.origin}, lanes, *this, &op};
  }

  /// `sight` is a hash of what was asked and what was seen. `is_outside` says that another cluster could change it.
  /// An atomic that `changed` memory is work, unless it does just the same again, as in a retry that is undone.
  void note_poll(const Step* step, std::uint64_t sight, bool is_outside, bool changed = false);
  void note_release(bool is_outside) {
    signs.released = contacts.released = true;
    contacts.wrote_outside |= is_outside;
  }
  void park_at_next_back_edge() {
    signs.repeated = true;
    withheld += std::exchange(budget, 0);
  }
  /// Throws `cause_to_stop`, if there is one, as the lane's.
  void stop_if_due(unsigned lane) const;
  /// What a handler that may have released a parked group returns.
  const Step* after(const Step* step) {
    return signs.released && warp->groups.size() > 1 ? pause(Pause::Reason::yield, step + 1) : step + 1;
  }
};

[[nodiscard]] constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) {
  return std::rotl((hash ^ value) * 0x9e37'79b9'7f4a'7c15, 29);
}

/// A step's first result and sources, found once for all its members.
class Operands {
 public:
  [[gnu::always_inline]] Operands(const Step& step, const Context& context)
      : invariants_(context.invariants),
        sources_{step.sources[0], step.sources[1], step.sources[2]},
        result_(step.result) {}

  template <class T>
  [[nodiscard, gnu::always_inline]] const T* source(std::size_t index, const Member& member) const {
    const std::byte* frame = member.frame;
    return reinterpret_cast<const T*>((sources_[index] < 0 ? invariants_ : frame) + sources_[index]);
  }

  template <class T>
  [[nodiscard, gnu::always_inline]] T* result(const Member& member) const {
    return reinterpret_cast<T*>(member.frame + result_);
  }

 private:
  const std::byte* invariants_;
  std::array<std::ptrdiff_t, 3> sources_;
  std::ptrdiff_t result_;
};

/// The registers of one frame, for code that is not in a hurry.
class Registers {
 public:
  Registers(const Context& context, const Routine& routine, std::byte* frame)
      : context_(context), routine_(routine), frame_(frame) {}
  Registers(const Context& context, Frame& frame) : Registers(context, *frame.routine, frame.registers.data()) {}

  template <class T>
  [[nodiscard]] T* row(ir::Value value) const {
    return context_.at<T>(frame_, context_.executable().place_of(routine_, value));
  }

  [[nodiscard]] std::uint64_t get(ir::Value value, unsigned lane) const {
    if (value.width == ir::Width::predicate) return *row<LaneMask>(value) >> lane & 1;
    return value.width == ir::Width::word ? row<std::uint32_t>(value)[lane] : row<std::uint64_t>(value)[lane];
  }

  void read(ir::Value value, isa::Row& into) const { read({&value, 1}, &into); }
  void write(ir::Value value, const isa::Row& from, LaneMask lanes) const { write({&value, 1}, &from, lanes); }
  /// A row for each value.
  void read(std::span<const ir::Value> values, isa::Row* into) const;
  void write(std::span<const ir::Value> values, const isa::Row* from, LaneMask lanes) const;

 private:
  const Context& context_;
  const Routine& routine_;
  std::byte* frame_;
};

}  // namespace warpemu::emulator
