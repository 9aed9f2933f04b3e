#include "runtime/debugger/engine/cursor.hpp"

#include <optional>
#include <utility>

namespace warpemu::debugger {
namespace {

constexpr std::uint64_t steps_between_questions = 1024;

}  // namespace

Cursor::Cursor(Recipe recipe, std::function<bool()> should_stop)
    : recipe_(std::move(recipe)), should_stop_(std::move(should_stop)), run_(std::make_unique<Run>(recipe_)) {}

bool Cursor::is_interrupted() {
  return ++steps_taken_ % steps_between_questions == 0 && is_interruptible_ && should_stop_ && should_stop_();
}

/// The old run goes only when the new one stands, which has no history yet.
void Cursor::start_again() {
  run_ = std::make_unique<Run>(recipe_);
  now_ = 0;
}

Cursor::Outcome Cursor::forwards(const Test& test) {
  std::optional<Outcome> outcome;
  const Test arrive = [&] {
    ++now_;
    if (test()) {
      outcome = Outcome::found;
    } else if (is_interrupted()) {
      outcome = Outcome::interrupted;
    }
    return outcome.has_value();
  };
  while (now_ < latest()) {
    journal().toggle(now_);
    if (arrive()) return *outcome;
  }
  if (run_->has_ended()) return Outcome::end_of_run;
  run_->go_on(arrive);
  if (outcome) return *outcome;
  ++now_;
  return test() ? Outcome::found : Outcome::end_of_run;
}

Cursor::Outcome Cursor::backwards(const Test& test) {
  while (now_ > journal().first()) {
    journal().toggle(--now_);
    if (test()) return Outcome::found;
    if (is_interrupted()) return Outcome::interrupted;
  }
  return now_ == 0 ? Outcome::end_of_run : search_forgotten(test);
}

/// One new run finds the moment, and at most one more gets there.
Cursor::Outcome Cursor::search_forgotten(const Test& test) {
  const Moment end = now_;
  std::optional<Moment> last;
  start_again();
  const Outcome searched = forwards([&] {
    journal().toggle(--now_);
    if (test()) last = now_;
    journal().toggle(now_++);
    return now_ == end;
  });
  if (searched == Outcome::interrupted) return searched;
  if (last.value_or(0) < journal().first()) start_again();
  // The test may ask what the moment's instruction does, so it must have run.
  if (go_to(last.value_or(0) + 1) == Outcome::interrupted) return Outcome::interrupted;
  journal().toggle(--now_);
  return last && test() ? Outcome::found : Outcome::end_of_run;
}

Cursor::Outcome Cursor::go_to(Moment moment) {
  if (moment < journal().first()) start_again();
  const Test is_there = [&] { return now_ == moment; };
  return is_there() ? Outcome::found : moment > now_ ? forwards(is_there) : backwards(is_there);
}

void Cursor::at_next(const std::function<void()>& look) {
  journal().toggle(now_++);
  look();
  journal().toggle(--now_);
}

void Cursor::wander(const std::function<void()>& moves) {
  const Moment home = now_;
  is_interruptible_ = false;
  moves();
  go_to(home);
  is_interruptible_ = true;
}

}  // namespace warpemu::debugger
