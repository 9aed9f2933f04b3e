// What an effect sees: one instruction or system call, for some lanes of a warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "emulator/interpreter/addressing.hpp"

namespace warpemu::emulator {

/// An instruction's operands are rows in the order of `isa::WarpValues`; an address is one row, with its offset added.
/// A system call's arguments and results are rows of words.
///
/// An effect reports a fault by throwing a `Trap`.
class Invocation {
 public:
  Invocation(const Step& step, Context& context, LaneMask lanes, const isa::Row* sources, isa::Row* results)
      : step_(step), context_(context), lanes_(lanes), sources_(sources), results_(results) {}

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] const Step& step() const { return step_; }
  [[nodiscard]] const isa::Instruction& instruction() const { return *step_.op->origin; }
  /// What the catalogue worked out beforehand.
  [[nodiscard]] std::uint64_t detail() const { return step_.op->immediate; }
  template <class T>
  [[nodiscard]] T detail() const {
    T options;
    std::memcpy(static_cast<void*>(&options), &step_.op->immediate, sizeof options);
    return options;
  }
  [[nodiscard]] LaneMask lanes() const { return lanes_; }
  [[nodiscard]] EachLane each_lane() const { return EachLane(lanes_); }

  [[nodiscard]] const isa::Row& source(std::size_t index) const { return sources_[index]; }
  [[nodiscard]] isa::Row& result(std::size_t index) const { return results_[index]; }
  [[nodiscard]] std::size_t result_count() const { return step_.op->results.size(); }

  /// Tells the observer, if there is one, of accesses that `lanes` are about to make.
  void announce(const AccessEvent& access, LaneMask lanes) const {
    if (context_.observer != nullptr) context_.observer->on_access(context_.event(*step_.op, lanes), access);
  }

  void announce(const SyncEvent& sync, LaneMask lanes) const {
    if (context_.observer != nullptr) context_.observer->on_sync(context_.event(*step_.op, lanes), sync);
  }

  /// Checks an access, and gives the host memory behind it.
  [[nodiscard]] std::byte* access(const Request& request) const {
    const Location location = locate(context_, request);
    context_.contacts.wrote_outside |= request.kind != AccessKind::load && location.space == isa::Space::global;
    return location.host;
  }

  /// Has `lanes` try again, without results, once others have run. The effect says why in `Context::contacts`.
  void retry(LaneMask lanes) { unfinished_ |= lanes; }
  [[nodiscard]] LaneMask unfinished() const { return unfinished_; }

 private:
  const Step& step_;
  Context& context_;
  LaneMask lanes_;
  const isa::Row* sources_;
  isa::Row* results_;
  LaneMask unfinished_ = 0;
};

/// One thread's part in a system call: its arguments in turn, and the memory behind generic pointers.
class Caller {
 public:
  Caller(Invocation& call, unsigned lane) : call_(call), lane_(lane) {}

  [[nodiscard]] Invocation& call() const { return call_; }
  [[nodiscard]] unsigned lane() const { return lane_; }

  std::uint32_t next_word() { return static_cast<std::uint32_t>(call_.source(next_++)[lane_]); }
  std::uint64_t next_doubleword() {
    const std::uint64_t low = next_word();
    return low | std::uint64_t{next_word()} << 32;
  }

  /// Fills as many words as the caller's declaration has.
  void give(std::uint64_t result) const {
    for (std::size_t i = 0; i < call_.result_count(); ++i) call_.result(i)[lane_] = result >> (32 * i);
  }

  template <class T>
  [[nodiscard]] T load(std::uint64_t address) const {
    T value;
    std::memcpy(&value, access<T>(AccessKind::load, address), sizeof value);
    return value;
  }

  template <class T>
  void store(std::uint64_t address, const T& value) const {
    std::memcpy(access<T>(AccessKind::store, address), &value, sizeof value);
  }

  [[nodiscard]] std::string load_text(std::uint64_t address, std::size_t longest = std::string::npos) const {
    std::string text;
    for (char c = 0; text.size() < longest && (c = load<char>(address + text.size())) != 0;) text += c;
    return text;
  }

  /// Other blocks change it, so a thread that tries again and again is not waiting for its own block alone.
  [[nodiscard]] Heap& heap() const {
    call_.context().contacts.wrote_outside = true;
    return call_.context().environment().heap();
  }

 private:
  template <class T>
  [[nodiscard]] std::byte* access(AccessKind kind, std::uint64_t address) const {
    if (call_.context().observer != nullptr) {
      isa::Row addresses;
      addresses.fill(address);
      call_.announce({kind, isa::Space::generic, addresses, sizeof(T)}, lane_bit(lane_));
    }
    return call_.access({kind, isa::Space::generic, address, sizeof(T), alignof(T), lane_});
  }

  Invocation& call_;
  unsigned lane_;
  std::size_t next_ = 0;
};

/// Makes an effect of what one thread's system call does.
template <void (*Function)(Caller&)>
void for_each_caller(Invocation& call) {
  for (const unsigned lane : call.each_lane()) {
    Caller caller(call, lane);
    Function(caller);
  }
}

}  // namespace warpemu::emulator
