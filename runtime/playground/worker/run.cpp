#include "runtime/playground/worker/run.hpp"

#include <algorithm>
#include <array>

#include "emulator/observers/labels.hpp"
#include "runtime/playground/limits.hpp"
#include "runtime/playground/worker/analysis.hpp"
#include "runtime/playground/worker/memory_view.hpp"
#include "runtime/playground/worker/setup.hpp"
#include "runtime/playground/worker/warp_view.hpp"

namespace warpemu::playground {
namespace {

using debugger::Direction;
using debugger::Moment;
using debugger::Scope;
using debugger::Stop;
using debugger::WarpId;

// Each in the order of its enumeration.
constexpr auto scope_names = std::to_array<std::string_view>({"warp", "block", "grid", "all"});
constexpr auto reason_names =
    std::to_array<std::string_view>({"arrived", "breakpoint", "end-of-scope", "end-of-run", "interrupted"});

/// The picture shows what is to come, so the job is kept this far ahead, in strides that are too short to notice.
constexpr Moment least_lead = 5'000;
constexpr Moment stride = 10'000;
constexpr std::size_t most_work = 1000;
constexpr std::uint64_t most_output_bytes = 64 << 10;

Scope read_scope(const Fields& request) {
  const auto* found = std::ranges::find(scope_names, request.text("scope"));
  return found != scope_names.end() ? static_cast<Scope>(found - scope_names.begin()) : Scope::warp;
}

WarpId read_warp(const Fields& warp) {
  const auto small = [&](std::string_view key) { return static_cast<std::uint32_t>(warp.count(key)); };
  return {warp.count("grid"), {small("x"), small("y"), small("z")}, small("warp")};
}

Json describe(const debugger::Work& work) {
  return Json::object({{"id", work.id},
                       {"parent", work.parent},
                       {"stream", emulator::label_stream(work.stream)},
                       {"name", work.name},
                       {"isCopy", work.kernel == nullptr},
                       {"grid", Json::array(work.grid)},
                       {"block", Json::array(work.block)},
                       {"request", work.request ? Json(work.request->moment) : Json()},
                       {"submitted", work.submitted},
                       {"started", work.started},
                       {"ended", work.ended}});
}

/// Where there is too much, the oldest and what belongs to the focus.
Json describe_work(const std::vector<debugger::Work>& all, std::uint64_t focus, bool wants_all) {
  std::vector<const debugger::Work*> chosen;
  for (auto work = all.rbegin(); work != all.rend(); ++work) {
    if (work->id == focus) {
      focus = work->parent;
    } else if (!wants_all || static_cast<std::size_t>(all.rend() - work) > most_work) {
      continue;
    }
    chosen.push_back(&*work);
  }
  std::ranges::reverse(chosen);
  return Json::array(chosen, [](const debugger::Work* work) { return describe(*work); });
}

}  // namespace

Run::Run(const Fields& setup, std::function<bool()> should_stop)
    : device_(read_device(setup)),
      statements_(setup.text("ptx")),
      session_(read_job(setup), {.history_bytes = limits::history_bytes, .should_stop = std::move(should_stop)}) {}

Json Run::move(const Fields& request) {
  const Stop stop = go(request);
  if (stop.reason != Stop::Reason::interrupted) look_ahead();

  const std::string panel = request.text("panel");
  const std::vector<debugger::Work>& work = known_work();
  const std::uint64_t output_bytes = session_.output_bytes();
  Json view =
      Json::object({{"reason", reason_names.at(static_cast<std::size_t>(stop.reason))},
                    {"complaint", stop.complaint},
                    {"writer", describe_writer(stop)},
                    {"now", session_.now()},
                    {"latest", session_.latest()},
                    {"hasEnded", session_.has_ended()},
                    {"fault", describe_fault(session_.fault())},
                    {"warp", describe_warp({session_, device_, statements_, work}, panel)},
                    {"work", describe_work(work, session_.focus().value_or(WarpId{}).grid, panel == "launches")},
                    {"workCount", work.size()},
                    {"outputBytes", output_bytes}});
  if (panel == "memory") view.add("memory", describe_memory(session_, request.object("memory")));
  if (panel == "output") view.add("output", session_.output(output_bytes - std::min(output_bytes, most_output_bytes)));
  return view;
}

Json Run::describe_writer(const Stop& stop) const {
  if (stop.reason != Stop::Reason::breakpoint) return {};
  if (!std::holds_alternative<debugger::OnMemory>(session_.breakpoints().at(stop.breakpoint).trigger)) return {};
  return stop.event ? stop.event->site.instruction->position.line : 0;
}

Stop Run::go(const Fields& request) {
  const std::string how = request.text("how");
  const Direction direction = request.flag("backwards") ? Direction::backwards : Direction::forwards;
  if (how == "stay") return {};
  if (how == "enter") return session_.enter(request.count("grid"));
  if (how == "visit") return visit(read_warp(request.object("warp")));
  if (how == "go") {
    const Stop stop = session_.go_to(request.count("moment"));
    try {
      const bool is_at_fault = session_.fault() && session_.now() == session_.latest();
      if (request.has("warp") && !is_at_fault) session_.set_focus(read_warp(request.object("warp")));
    } catch (const InputError&) {
      // The kernel may have been edited, or a link may come from a release with another schedule.
    }
    return stop;
  }

  set_breakpoints(request);
  if (how == "step") return to_statement(session_, [&] { return session_.step(direction, read_scope(request)); });
  if (how == "next") return to_statement(session_, [&] { return session_.next(direction); });
  if (how == "finish") return session_.finish(direction, read_scope(request));
  if (how != "resume") cli::refuse("there is no move {}", cli::quote(how));
  // A run that ends leaves the picture on the warp that was being watched.
  const std::optional<WarpId> watched = session_.focus();
  const Stop stop = session_.resume(direction);
  if (stop.reason == Stop::Reason::end_of_run && direction == Direction::forwards && !session_.fault() && watched &&
      !session_.history(*watched, session_.now(), 1, 0).empty()) {
    session_.set_focus(*watched);
  }
  return stop;
}

/// Time stands still if the warp is there now, and otherwise goes to its first instruction.
Stop Run::visit(const WarpId& warp) {
  if (std::ranges::count(session_.warps(), warp, &debugger::WarpState::id) != 0) {
    session_.set_focus(warp);
    return {};
  }
  const auto first = [&] { return session_.history(warp, session_.earliest(), 0, 1); };
  if (first().empty() && session_.earliest() > 0) (void)session_.go_to(0);
  while (first().empty()) {
    if (session_.has_ended()) cli::refuse("that warp never runs");
    const Stop stop = session_.go_to(session_.latest() + (10 * stride));
    if (stop.reason == Stop::Reason::interrupted) return stop;
  }
  return session_.go_to(first().front().moment);
}

void Run::set_breakpoints(const Fields& request) {
  while (!session_.breakpoints().empty()) session_.remove_breakpoint(session_.breakpoints().begin()->first);
  for (const Fields& breakpoint : request.list("breakpoints")) {
    const std::string line = std::to_string(breakpoint.count("line"));
    debugger::AtSites sites;
    try {
      sites = {debugger::find_sites(session_.module(), line)};
    } catch (const InputError&) {
      continue;  // Past the last instruction, it is never reached.
    }
    cli::Origin("the breakpoint at line " + line).blame([&] {
      session_.add_breakpoint({sites, breakpoint.text("condition")});
    });
  }
  for (const Fields& watch : request.list("watches")) {
    if (const auto range = find_element(session_, watch)) session_.add_breakpoint({debugger::OnMemory{*range}});
  }
}

const std::vector<debugger::Work>& Run::known_work() {
  const std::pair span(session_.earliest(), session_.latest());
  if (std::exchange(span_of_work_, span) != span) work_ = session_.work();
  return work_;
}

void Run::look_ahead() {
  const Moment now = session_.now();
  if (session_.has_ended() || session_.latest() >= now + least_lead) return;
  const std::optional<WarpId> focus = session_.focus();
  (void)session_.go_to(now + stride);
  (void)session_.go_to(now);
  if (focus && session_.now() == now) session_.set_focus(*focus);
}

}  // namespace warpemu::playground
