// A session's moves: where each one ends, and which warp has the focus then.
#pragma once

#include <map>
#include <optional>

#include "runtime/debugger/engine/trigger.hpp"

namespace warpemu::debugger {

/// The moves are those of `Session`.
class Navigator {
 public:
  Navigator(Cursor& cursor, bool stops_at_findings);

  Stop step(Direction direction, Scope scope);
  Stop skip(Scope scope, std::uint64_t count);
  Stop next(Direction direction);
  Stop finish(Direction direction, Scope scope);
  Stop resume(Direction direction);
  Stop run();
  Stop advance(std::span<const Site> sites);
  Stop go_to(Moment moment);
  Stop enter(std::uint64_t grid);
  Stop enter_child();

  std::optional<WarpId> focus;
  /// By the breakpoint's number.
  std::map<unsigned, Trigger> triggers;

 private:
  [[nodiscard]] bool is_in(Scope scope) const;
  [[nodiscard]] bool has_ended(Scope scope) const;
  /// That of the scope's first instruction.
  [[nodiscard]] Moment start_of(Scope scope) const;
  [[nodiscard]] std::uint32_t focused_depth() const;

  [[nodiscard]] std::optional<Stop> find_hit(Direction direction, Scope scope);
  /// To the nearest instruction of the scope at which the test holds.
  Stop to_instruction(Direction direction, Scope scope, const Cursor::Test& is_goal);
  /// The same for one that is at most so many calls deep.
  Stop to_depth(Direction direction, Scope scope, std::uint32_t depth);
  /// Until the test holds at one of the scope's instructions, or the scope has no more.
  Stop move(Direction direction, Scope scope, const Cursor::Test& is_goal);
  Stop arrive(Cursor::Outcome outcome);
  void focus_on_current();

  Cursor& cursor_;
  bool stops_at_findings_;
};

}  // namespace warpemu::debugger
