#include "runtime/debugger/engine/trigger.hpp"

#include <algorithm>
#include <utility>

#include "emulator/lanes.hpp"
#include "emulator/lowering/announcements.hpp"
#include "runtime/debugger/engine/inspection.hpp"
#include "runtime/debugger/expressions/arithmetic.hpp"
#include "runtime/debugger/expressions/evaluation.hpp"

namespace warpemu::debugger {
namespace {

/// Those in which the condition may come to be evaluated.
std::vector<const isa::Function*> functions_of(const Breakpoint& breakpoint, const isa::Module& module) {
  std::vector<const isa::Function*> functions;
  if (const auto* at = std::get_if<AtSites>(&breakpoint.trigger)) {
    for (const Site& site : at->sites) functions.push_back(site.function);
  } else if (const auto* watch = std::get_if<OnRegister>(&breakpoint.trigger)) {
    functions.push_back(watch->function);
  } else {
    for (const isa::Function& function : module.functions) functions.push_back(&function);
  }
  return functions;
}

/// Those of a touch that may reach the range, to judge by whose memory it is.
LaneMask lanes_in_reach(const Touch& touch, const Range& range) {
  if (touch.space != range.space) return 0;
  if (range.space == isa::Space::global) return touch.lanes;
  if (range.space == isa::Space::shared) {
    const bool is_owner =
        touch.owner != nullptr && Mirror::key_of(touch.owner->warps[0].id) == Mirror::key_of(range.warp);
    return is_owner ? touch.lanes : 0;
  }
  return touch.warp != nullptr && touch.warp->id == range.warp ? touch.lanes & emulator::lane_bit(range.lane) : 0;
}

}  // namespace

Trigger::Trigger(Breakpoint breakpoint, const Cursor& cursor) : breakpoint_(std::move(breakpoint)) {
  if (breakpoint_.condition.empty()) return;
  condition_ = parse_expression(breakpoint_.condition);
  check_names(*condition_, functions_of(breakpoint_, *cursor.recipe().module), cursor);
}

std::optional<Stop> Trigger::test(Cursor& cursor, Direction direction) const {
  if (!breakpoint_.is_enabled) return std::nullopt;
  if (const auto* at = std::get_if<AtSites>(&breakpoint_.trigger)) {
    const Record* record = cursor.record();
    if (record == nullptr) return std::nullopt;
    const auto site = std::ranges::find(at->sites, record->instruction, &Site::instruction);
    return site != at->sites.end() ? judge({record->call, *site, record->lanes}, cursor, cursor.now()) : std::nullopt;
  }
  const Moment step = cursor.now() - (direction == Direction::forwards ? 1 : 0);
  const auto* watch = std::get_if<OnMemory>(&breakpoint_.trigger);
  return watch != nullptr ? test_touches(*watch, cursor, step)
                          : test_assignments(std::get<OnRegister>(breakpoint_.trigger), cursor, step);
}

std::optional<Stop> Trigger::test_touches(const OnMemory& watch, Cursor& cursor, Moment step) const {
  const Journal& journal = cursor.journal();
  for (const Touch& touch : journal.touches(step)) {
    if (!(watch.on_loads && touch.kind != AccessKind::store) && !(watch.on_stores && touch.kind != AccessKind::load))
      continue;
    LaneMask lanes = 0;
    for (const unsigned lane : emulator::EachLane(lanes_in_reach(touch, watch.range))) {
      const std::uint64_t offset = journal.address(step, touch, lane) - watch.range.address;
      if (offset < watch.range.bytes || -offset < touch.bytes) lanes |= emulator::lane_bit(lane);
    }
    if (lanes == 0) continue;
    const CallImage* call = journal.record(step).call;
    if (call->warp != touch.warp)
      call = touch.warp != nullptr ? touch.warp->group_of(emulator::first_lane(lanes)).call : nullptr;
    if (std::optional<Stop> stop = judge({call, touch.site, lanes}, cursor, step)) return stop;
  }
  return std::nullopt;
}

std::optional<Stop> Trigger::test_assignments(const OnRegister& watch, Cursor& cursor, Moment step) const {
  const auto is_watched = [&](emulator::ir::Value result) {
    return std::ranges::count(watch.registers, result.index) != 0;
  };
  for (const auto& [call, op, lanes] : cursor.journal().assignments(step)) {
    if (call->warp->id != watch.warp || &call->function() != watch.function || (lanes & watch.lanes) == 0) continue;
    if (call->link.depth != watch.depth.value_or(call->link.depth)) continue;
    if (std::ranges::none_of(emulator::announced_results(*op), is_watched)) continue;
    if (std::optional<Stop> stop = judge({call, {watch.function, op->origin}, lanes & watch.lanes}, cursor, step))
      return stop;
  }
  return std::nullopt;
}

/// A copy has no lanes in which to evaluate a condition, and so always counts.
std::optional<Stop> Trigger::judge(const Suspects& suspects, Cursor& cursor, Moment step) const {
  Stop stop{.reason = Stop::Reason::breakpoint};
  if (suspects.call == nullptr) return stop;
  stop.lanes = suspects.lanes;
  const auto narrow_down = [&] {
    try {
      stop.lanes &= true_lanes(Evaluator(cursor, *suspects.call, false).evaluate(*condition_));
    } catch (const InputError& error) {
      stop.complaint = error.what();
    }
  };
  if (condition_) is_watchpoint() && cursor.now() == step ? cursor.at_next(narrow_down) : narrow_down();
  if (stop.lanes == 0) return std::nullopt;
  stop.event = latest_visit(cursor.mirror(), *suspects.call->warp, suspects.site, step);
  return stop;
}

}  // namespace warpemu::debugger
