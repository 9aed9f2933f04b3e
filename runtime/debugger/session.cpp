#include "runtime/debugger/session.hpp"

#include <utility>

#include "runtime/debugger/engine/inspection.hpp"
#include "runtime/debugger/engine/navigator.hpp"
#include "runtime/debugger/expressions/evaluation.hpp"

namespace warpemu::debugger {

using internal::refuse;

class Session::State {
 public:
  State(cli::Job job, Setup setup)
      : cursor({std::move(job), setup.history_bytes, setup.conclusion}, std::move(setup.should_stop)),
        navigator(cursor, setup.stops_at_findings) {}

  [[nodiscard]] const CallImage& call(const WarpId& warp, unsigned lane, unsigned up) const {
    return require_call(require_warp(cursor, warp), lane, up);
  }

  [[nodiscard]] Evaluator evaluator(const WarpId& warp, unsigned lane, unsigned up) const {
    return {cursor, call(warp, lane, up), true};
  }

  void require_breakpoint(unsigned number) const {
    if (!breakpoints.contains(number)) refuse("there is no breakpoint {}", number);
  }

  void set_breakpoint(unsigned number, Breakpoint breakpoint) {
    navigator.triggers.insert_or_assign(number, Trigger(breakpoint, cursor));
    breakpoints.insert_or_assign(number, std::move(breakpoint));
  }

  /// A detour may make the focused block be forgotten.
  void wander(const std::function<void()>& moves) {
    cursor.wander(moves);
    if (navigator.focus && cursor.mirror().find(*navigator.focus) == nullptr) navigator.go_to(cursor.now());
  }

  Cursor cursor;
  Navigator navigator;
  std::map<unsigned, Breakpoint> breakpoints;
  unsigned last_number = 0;
};

Session::Session(cli::Job job, Setup setup) : state_(std::make_unique<State>(std::move(job), std::move(setup))) {}
Session::~Session() = default;

const isa::Module& Session::module() const { return *state_->cursor.recipe().module; }
const std::map<std::string, std::string>& Session::texts() const { return state_->cursor.recipe().texts; }

Stop Session::step(Direction direction, Scope scope) { return state_->navigator.step(direction, scope); }
Stop Session::skip(Scope scope, std::uint64_t count) { return state_->navigator.skip(scope, count); }
Stop Session::next(Direction direction) { return state_->navigator.next(direction); }
Stop Session::finish(Direction direction, Scope scope) { return state_->navigator.finish(direction, scope); }
Stop Session::resume(Direction direction) { return state_->navigator.resume(direction); }
Stop Session::run() { return state_->navigator.run(); }
Stop Session::advance(std::span<const Site> sites) { return state_->navigator.advance(sites); }
Stop Session::go_to(Moment moment) { return state_->navigator.go_to(moment); }
Stop Session::enter(std::uint64_t grid) { return state_->navigator.enter(grid); }
Stop Session::enter_child() { return state_->navigator.enter_child(); }

unsigned Session::add_breakpoint(Breakpoint breakpoint) {
  state_->set_breakpoint(state_->last_number + 1, std::move(breakpoint));
  return ++state_->last_number;
}

void Session::replace_breakpoint(unsigned number, Breakpoint breakpoint) {
  state_->require_breakpoint(number);
  state_->set_breakpoint(number, std::move(breakpoint));
}

void Session::remove_breakpoint(unsigned number) {
  state_->require_breakpoint(number);
  state_->breakpoints.erase(number);
  state_->navigator.triggers.erase(number);
}

const std::map<unsigned, Breakpoint>& Session::breakpoints() const { return state_->breakpoints; }

Moment Session::now() const { return state_->cursor.now(); }
Moment Session::earliest() const { return state_->cursor.journal().first(); }
Moment Session::latest() const { return state_->cursor.latest(); }
bool Session::has_ended() const { return state_->cursor.run().has_ended(); }
const std::optional<KernelFault>& Session::fault() const { return state_->cursor.run().fault(); }
std::optional<Thread> Session::culprit() const { return culprit_of(state_->cursor); }
cli::Status Session::conclude() { return state_->cursor.run().conclude(); }

std::optional<Event> Session::event_at(Moment moment) const {
  const Mirror& mirror = state_->cursor.mirror();
  return mirror.journal.holds(moment) ? std::optional(mirror.event_at(moment)) : std::nullopt;
}

std::vector<Event> Session::history(const WarpId& warp, Moment moment, std::size_t before, std::size_t after) const {
  const Mirror& mirror = state_->cursor.mirror();
  const WarpImage* image = mirror.find(warp);
  return image != nullptr ? history_of(mirror, *image, moment, before, after) : std::vector<Event>{};
}

Details Session::details(Moment moment) {
  Cursor& cursor = state_->cursor;
  if (!cursor.journal().holds(moment)) refuse("no instruction is known at moment {}", moment);
  if (moment < cursor.latest()) return details_of(cursor.journal(), moment);
  Details details;
  state_->wander([&] {
    cursor.go_to(moment + 1);
    details = details_of(cursor.journal(), moment);
  });
  return details;
}

std::vector<Work> Session::work() const {
  std::vector<Work> all;
  for (const auto& [id, image] : state_->cursor.mirror().work) all.push_back(image->work);
  return all;
}

std::optional<Work> Session::find_work(std::uint64_t id) const {
  const auto& all = state_->cursor.mirror().work;
  return all.contains(id) ? std::optional(all.at(id)->work) : std::nullopt;
}

const std::vector<Finding>& Session::findings() const { return state_->cursor.mirror().findings; }

std::optional<WarpId> Session::focus() const { return state_->navigator.focus; }
void Session::set_focus(const WarpId& warp) { state_->navigator.focus = require_warp(state_->cursor, warp).id; }

std::vector<WarpState> Session::warps() const {
  std::vector<WarpState> states;
  for (const auto& [key, block] : state_->cursor.mirror().blocks) {
    if (!block.life.holds(now()) && !(focus() && key == Mirror::key_of(*focus()))) continue;
    for (const WarpImage& warp : block.warps) states.push_back(state_of(warp));
  }
  return states;
}

WarpState Session::warp(const WarpId& warp) const { return state_of(require_warp(state_->cursor, warp)); }

std::vector<Site> Session::backtrace(const WarpId& warp, unsigned lane) const {
  return backtrace_of(require_warp(state_->cursor, warp), lane);
}

std::vector<Register> Session::registers(const WarpId& warp, unsigned lane, unsigned up) const {
  return registers_of(state_->cursor, state_->call(warp, lane, up));
}

Register Session::evaluate(std::string_view expression, const WarpId& warp, unsigned lane, unsigned up) const {
  Register value = state_->evaluator(warp, lane, up).evaluate(parse_expression(expression));
  value.name = expression;
  return value;
}

std::optional<Symbol> Session::find_array(std::string_view expression, const WarpId& warp, unsigned lane,
                                          unsigned up) const {
  return state_->evaluator(warp, lane, up).find_array(parse_expression(expression), lane);
}

Breakpoint Session::watch_on(std::string_view expression, const WarpId& warp, unsigned lane, unsigned up) const {
  return state_->evaluator(warp, lane, up).watch_on(parse_expression(expression), lane);
}

std::vector<Symbol> Session::symbols() const {
  const Cursor& cursor = state_->cursor;
  return focus() ? symbols_of(cursor, require_warp(cursor, *focus())) : cursor.run().symbols();
}

std::vector<Symbol> Session::symbols(const WarpId& warp, unsigned lane, unsigned up) const {
  return symbols_of(state_->cursor, state_->call(warp, lane, up));
}

/// Asking for no bytes only checks the range.
void Session::require_memory(const Range& range) const {
  if (!state_->cursor.mirror().read(range, now(), {})) refuse_range(range);
}

std::vector<std::byte> Session::read(const Range& range) const {
  require_memory(range);
  std::vector<std::byte> bytes(range.bytes);
  static_cast<void>(state_->cursor.mirror().read(range, now(), bytes));
  return bytes;
}

std::string Session::output(std::uint64_t first) const {
  return state_->cursor.mirror().transcript.text_at(now(), first);
}

std::uint64_t Session::output_bytes() const { return state_->cursor.mirror().transcript.length_at(now()); }

std::optional<Write> Session::last_write(const Breakpoint& watch) {
  Cursor& cursor = state_->cursor;
  const Trigger trigger(watch, cursor);
  if (!trigger.is_watchpoint()) refuse("only memory and registers are written");
  std::optional<Write> write;
  state_->wander([&] {
    std::optional<Stop> hit;
    const auto outcome =
        cursor.backwards([&] { return (hit = trigger.test(cursor, Direction::backwards)).has_value(); });
    if (outcome == Cursor::Outcome::found) write = {cursor.now(), hit->event, hit->lanes};
  });
  return write;
}

}  // namespace warpemu::debugger
