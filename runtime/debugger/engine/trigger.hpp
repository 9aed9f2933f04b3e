// A breakpoint, ready to be asked at each moment.
#pragma once

#include <optional>

#include "runtime/debugger/engine/cursor.hpp"
#include "runtime/debugger/expressions/syntax.hpp"
#include "runtime/debugger/session.hpp"

namespace warpemu::debugger {

class Trigger {
 public:
  /// Throws `InputError` for a bad condition.
  Trigger(Breakpoint breakpoint, const Cursor& cursor);

  [[nodiscard]] bool is_watchpoint() const { return !std::holds_alternative<AtSites>(breakpoint_.trigger); }
  /// For a cursor that has just come to its moment that way. A watchpoint's condition sees what was written.
  [[nodiscard]] std::optional<Stop> test(Cursor& cursor, Direction direction) const;

 private:
  /// Some lanes that have done what is watched. The call is null for a copy in a stream.
  struct Suspects {
    const CallImage* call;
    Site site;
    LaneMask lanes;
  };

  [[nodiscard]] std::optional<Stop> test_touches(const OnMemory& watch, Cursor& cursor, Moment step) const;
  [[nodiscard]] std::optional<Stop> test_assignments(const OnRegister& watch, Cursor& cursor, Moment step) const;
  [[nodiscard]] std::optional<Stop> judge(const Suspects& suspects, Cursor& cursor, Moment step) const;

  Breakpoint breakpoint_;
  std::optional<Expression> condition_;
};

}  // namespace warpemu::debugger
