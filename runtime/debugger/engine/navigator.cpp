#include "runtime/debugger/engine/navigator.hpp"

#include <algorithm>
#include <utility>

namespace warpemu::debugger {
namespace {

using internal::refuse;
using Outcome = Cursor::Outcome;
using Reason = Stop::Reason;

}  // namespace

Navigator::Navigator(Cursor& cursor, bool stops_at_findings) : cursor_(cursor), stops_at_findings_(stops_at_findings) {
  focus_on_current();
}

/// At the end, on the warp that ran last.
void Navigator::focus_on_current() {
  const Journal& journal = cursor_.journal();
  if (journal.end() != 0) focus = journal.record(std::min(cursor_.now(), journal.end() - 1)).call->warp->id;
}

bool Navigator::is_in(Scope scope) const {
  const Record* record = cursor_.record();
  if (record == nullptr) return false;
  const WarpId& warp = record->call->warp->id;
  return scope == Scope::all || (warp.grid == focus->grid && (scope == Scope::grid || warp.block == focus->block) &&
                                 (scope != Scope::warp || warp.warp == focus->warp));
}

/// What is forgotten has ended.
bool Navigator::has_ended(Scope scope) const {
  if (scope == Scope::all) return false;
  const Mirror& mirror = cursor_.mirror();
  if (scope == Scope::grid) {
    const auto grid = mirror.work.find(focus->grid);
    return grid == mirror.work.end() || grid->second->work.ended.value_or(never) <= cursor_.now();
  }
  const WarpImage* warp = mirror.find(*focus);
  return warp == nullptr || (scope == Scope::warp ? warp->places.live == 0 : warp->block->life.end <= cursor_.now());
}

Moment Navigator::start_of(Scope scope) const {
  if (scope == Scope::all) return 0;
  const WarpImage& warp = *cursor_.mirror().find(*focus);
  return scope == Scope::warp ? warp.first : scope == Scope::block ? warp.block->first : warp.block->grid->first;
}

std::uint32_t Navigator::focused_depth() const {
  const WarpImage* warp = focus ? cursor_.mirror().find(*focus) : nullptr;
  return warp == nullptr || warp->groups().empty() ? 0 : static_cast<std::uint32_t>(warp->groups()[0].call->link.depth);
}

std::optional<Stop> Navigator::find_hit(Direction direction, Scope scope) {
  const Moment step = cursor_.now() - (direction == Direction::forwards ? 1 : 0);
  if (stops_at_findings_ && std::ranges::binary_search(cursor_.mirror().findings, step + 1, {}, &Finding::moment)) {
    const Event event = cursor_.mirror().event_at(step);
    return Stop{.reason = Reason::finding, .event = event, .lanes = event.passing};
  }
  for (const auto& [number, trigger] : triggers) {
    if (!trigger.is_watchpoint() && !is_in(scope)) continue;
    if (std::optional<Stop> stop = trigger.test(cursor_, direction)) {
      stop->breakpoint = number;
      return stop;
    }
  }
  return std::nullopt;
}

Stop Navigator::arrive(Outcome outcome) {
  focus_on_current();
  if (outcome == Outcome::interrupted) return {Reason::interrupted};
  return {outcome == Outcome::found && cursor_.record() != nullptr ? Reason::arrived : Reason::end_of_run};
}

Stop Navigator::move(Direction direction, Scope scope, const Cursor::Test& is_goal) {
  const bool is_forwards = direction == Direction::forwards;
  if (is_forwards ? cursor_.record() == nullptr : cursor_.now() == 0) return {Reason::end_of_run};
  const Moment start = start_of(scope);
  if (is_forwards ? has_ended(scope) : cursor_.now() <= start) return {Reason::end_of_scope};

  std::optional<Stop> hit;
  bool is_at_goal = false;
  const Cursor::Test test = [&] {
    hit = find_hit(direction, scope);
    const bool is_own = is_in(scope);
    is_at_goal = is_own && is_goal();
    return hit || is_at_goal || (is_forwards ? !is_own && has_ended(scope) : cursor_.now() == start);
  };
  const Outcome outcome = is_forwards ? cursor_.forwards(test) : cursor_.backwards(test);
  WarpId wanted = *focus;
  Stop stop = arrive(outcome);
  if (outcome != Outcome::found) return stop;
  if (hit) {
    stop = *hit;
    wanted = stop.event ? stop.event->warp : *focus;
  } else if (is_at_goal || stop.reason == Reason::end_of_run) {
    return stop;
  } else {
    stop.reason = cursor_.now() == 0 ? Reason::end_of_run : Reason::end_of_scope;
    if (!is_forwards) return stop;
  }
  if (cursor_.mirror().find(wanted, cursor_.now()) != nullptr) focus = wanted;
  return stop;
}

Stop Navigator::to_instruction(Direction direction, Scope scope, const Cursor::Test& is_goal) {
  // A warp that only waits for its turn shows its next instruction already, so a step must run that one.
  const WarpImage* warp = focus ? cursor_.mirror().find(*focus) : nullptr;
  bool skips_one = direction == Direction::forwards && scope == Scope::warp && warp != nullptr && !is_in(scope) &&
                   !warp->groups().empty() && warp->groups()[0].wait == Wait::none;
  return move(direction, scope, [&] { return !std::exchange(skips_one, false) && is_goal(); });
}

Stop Navigator::to_depth(Direction direction, Scope scope, std::uint32_t depth) {
  return to_instruction(direction, scope, [&] { return cursor_.record()->depth <= depth; });
}

Stop Navigator::step(Direction direction, Scope scope) {
  return to_instruction(direction, scope, [] { return true; });
}

Stop Navigator::skip(Scope scope, std::uint64_t count) {
  return to_instruction(Direction::forwards, scope, [&] { return --count == 0; });
}

Stop Navigator::next(Direction direction) { return to_depth(direction, Scope::warp, focused_depth()); }

Stop Navigator::finish(Direction direction, Scope scope) {
  const std::uint32_t depth = scope == Scope::warp ? focused_depth() : 0;
  return depth != 0 ? to_depth(direction, scope, depth - 1) : move(direction, scope, [] { return false; });
}

Stop Navigator::resume(Direction direction) { return finish(direction, Scope::all); }

Stop Navigator::run() {
  if (const Stop stop = go_to(0); stop.reason != Reason::arrived) return stop;
  for (const auto& [number, trigger] : triggers) {
    std::optional<Stop> stop = trigger.is_watchpoint() ? std::nullopt : trigger.test(cursor_, Direction::forwards);
    if (!stop) continue;
    stop->breakpoint = number;
    return *stop;
  }
  return resume(Direction::forwards);
}

Stop Navigator::advance(std::span<const Site> sites) {
  return to_instruction(Direction::forwards, Scope::warp, [&] {
    return std::ranges::count(sites, cursor_.record()->instruction, &Site::instruction) != 0;
  });
}

Stop Navigator::go_to(Moment moment) { return arrive(cursor_.go_to(moment)); }

Stop Navigator::enter(std::uint64_t grid) {
  const auto found = cursor_.mirror().work.find(grid);
  if (found == cursor_.mirror().work.end()) refuse("there is no grid {} as far as the job has run", grid);
  const std::shared_ptr<const WorkImage> image = found->second;
  if (image->work.kernel == nullptr) refuse("{} is a copy, not a grid", grid);
  if (image->first != never) return go_to(image->first);
  if (image->work.ended || cursor_.run().has_ended()) refuse("grid {} runs no instruction", grid);
  return arrive(
      cursor_.forwards([&] { return std::min(image->first, image->work.ended.value_or(never)) <= cursor_.now(); }));
}

Stop Navigator::enter_child() {
  if (!focus) refuse("the job runs no instruction");
  const WarpId home = *focus;
  const auto& all = cursor_.mirror().work;
  std::uint64_t seen = 0;
  const Work* child = nullptr;
  const Cursor::Test finds_child = [&] {
    for (auto next = all.upper_bound(seen); next != all.end() && next->second->work.submitted <= cursor_.now();
         ++next) {
      seen = next->first;
      const Work& work = next->second->work;
      if (work.parent != home.grid || work.kernel == nullptr || next->second->first < cursor_.now()) continue;
      if (child == nullptr || (child->request->warp != home && work.request->warp == home)) child = &work;
    }
    return child != nullptr || has_ended(Scope::grid);
  };
  const Moment start = cursor_.now();
  if (!finds_child() && cursor_.forwards(finds_child) == Outcome::interrupted) return arrive(Outcome::interrupted);
  if (child != nullptr) return enter(child->id);
  if (const Stop stop = go_to(start); stop.reason == Reason::interrupted) return stop;
  focus = home;
  refuse("grid {} has no further child", home.grid);
}

}  // namespace warpemu::debugger
