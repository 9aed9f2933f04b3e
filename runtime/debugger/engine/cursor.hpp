// The session's moment, and how it moves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/debugger/engine/run.hpp"

namespace warpemu::debugger {

/// Among the moments that the journal holds, it moves by their steps. Past the latest it lets the machine run. To get
/// before the earliest it starts a new run, so no pointer into the mirror survives a move.
class Cursor {
 public:
  /// Asked with the mirror at each moment in turn. It must not throw.
  using Test = std::function<bool()>;
  enum class Outcome : std::uint8_t { found, end_of_run, interrupted };

  Cursor(Recipe recipe, std::function<bool()> should_stop);

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] Run& run() const { return *run_; }
  [[nodiscard]] const Mirror& mirror() const { return run_->mirror(); }
  [[nodiscard]] const Journal& journal() const { return mirror().journal; }
  [[nodiscard]] Moment now() const { return now_; }
  [[nodiscard]] Moment latest() const { return journal().end() - (run_->has_ended() ? 0 : 1); }
  /// That of the instruction which is about to run. Null at the end.
  [[nodiscard]] const Record* record() const { return journal().holds(now_) ? &journal().record(now_) : nullptr; }

  /// To the nearest other moment that way at which the test holds. That is the last at which it is asked.
  Outcome forwards(const Test& test);
  /// The test's answer may depend on nothing but the moment.
  Outcome backwards(const Test& test);
  Outcome go_to(Moment moment);

  /// Looks at the next moment, which must have been reached, and comes back. A test may do so.
  void at_next(const std::function<void()>& look);
  /// Makes some moves and comes back, without asking `should_stop`.
  void wander(const std::function<void()>& moves);

 private:
  [[nodiscard]] bool is_interrupted();
  void start_again();
  Outcome search_forgotten(const Test& test);

  Recipe recipe_;
  std::function<bool()> should_stop_;
  bool is_interruptible_ = true;
  std::uint64_t steps_taken_ = 0;
  std::unique_ptr<Run> run_;
  Moment now_ = 0;
};

}  // namespace warpemu::debugger
