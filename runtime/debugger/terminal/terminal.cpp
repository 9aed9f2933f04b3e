#include "runtime/debugger/terminal/terminal.hpp"

#include <algorithm>

#include "emulator/lanes.hpp"
#include "frontend/frontend.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/job/job.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/cli/toolchain/compilers.hpp"
#include "runtime/debugger/labels.hpp"
#include "runtime/debugger/statements.hpp"
#include "runtime/debugger/terminal/values.hpp"

namespace warpemu::debugger {
namespace {

namespace console = cli::console;
using emulator::lane_bit;
using Reason = Stop::Reason;

constexpr std::chrono::seconds quiet_time{1};

/// Empty for a lane that has exited.
std::optional<Group> group_of(const WarpState& warp, unsigned lane) {
  const auto group = std::ranges::find_if(warp.groups, [&](const Group& g) { return (g.lanes & lane_bit(lane)) != 0; });
  return group != warp.groups.end() ? std::optional(*group) : std::nullopt;
}

}  // namespace

Terminal::Terminal(const cli::Job& job, bool quiet)
    : session(job, {.should_stop = [this] { return should_stop(); },
                    .stops_at_findings = true,
                    .conclusion = quiet ? Setup::Conclusion::quiet : Setup::Conclusion::full}),
      language(cli::is_cuda_source(job.ptx.front().text) ? Language::cuda : Language::ptx),
      timeout_(job.options.timeout) {}

WarpId Terminal::warp() const {
  if (!session.focus()) cli::refuse("the job runs no instruction");
  return *session.focus();
}

Site Terminal::site() const { return session.backtrace(warp(), lane).at(up); }

Work Terminal::grid() const { return session.find_work(warp().grid).value(); }

bool Terminal::obey(const std::function<void()>& command) {
  const std::unique_ptr<Terminal, void (*)(Terminal*)> ends(this, [](Terminal* t) { t->interrupt_.reset(); });
  interrupt_.emplace();
  command_start_ = Clock::now();
  is_moving_ = false;
  command();
  return interrupt_->caught();
}

void Terminal::focus_on(const WarpId& id, LaneMask lanes) {
  session.set_focus(id);
  const WarpState state = session.warp(id);
  if (lanes == 0) lanes = state.groups.empty() ? state.lanes : state.groups.front().lanes;
  if ((lanes & lane_bit(lane)) == 0) lane = emulator::first_lane(lanes);
  up = 0;
}

bool Terminal::should_stop() {
  if (!interrupt_) return false;
  if (is_moving_) show_output();
  const Clock::duration elapsed = Clock::now() - command_start_;
  if (is_moving_ && elapsed >= quiet_time && Clock::now() - progress_shown_ >= quiet_time / 10) {
    progress_shown_ = Clock::now();
    console::flush();
    console::show_status(fmt::format("at moment {}; Ctrl-C stops", session.now()));
  }
  return interrupt_->caught() || console::output_failed() || (timeout_.count() > 0 && elapsed > timeout_);
}

/// A move backwards may run the job again, and must not show its output twice.
void Terminal::show_output() {
  if (session.output_bytes() <= output_shown_) return;
  const std::string text = session.output(std::exchange(output_shown_, session.output_bytes()));
  console::print(text);
  output_line_is_open_ = !text.ends_with('\n');
}

void Terminal::move(const std::function<Stop()>& moves, Language shown) {
  const Moment start = session.now();
  is_moving_ = true;
  const Stop stop = moves();
  is_moving_ = false;
  console::show_status({});
  show_output();
  output_shown_ = session.output_bytes();
  if (std::exchange(output_line_is_open_, false)) console::print("\n");
  if (session.focus()) focus_on(warp(), stop.event && stop.event->moment == session.now() ? stop.lanes : 0);
  show_stop(stop, start, shown);
  if (!session.focus()) return;
  for (const auto& [number, arguments] : displays) show_display(*this, number, arguments);
}

void Terminal::jump(const std::function<Stop()>& moves) {
  focus_shown_.reset();
  move(moves, language);
}

void Terminal::show_stop(const Stop& stop, Moment start, Language shown) {
  const bool went_forwards = session.now() > start;
  if (stop.reason == Reason::breakpoint) show_breakpoint(stop, went_forwards);
  if (stop.reason == Reason::interrupted) {
    const bool is_late = timeout_.count() > 0 && Clock::now() - command_start_ > timeout_;
    is_late ? say("Stopped by --timeout.") : say("\nInterrupted.");
    if (is_late) status = std::max(status, cli::Status::failure);
  }
  if (stop.reason == Reason::finding) {
    for (const Finding& finding : session.findings()) {
      if (finding.moment == stop.event->moment + 1) console::report(finding.text);
    }
    status = std::max(status, cli::Status::failure);
  }
  if (is_at_end()) return show_end();
  if (stop.reason == Reason::end_of_run) say("At the start of the run.");
  if (stop.reason == Reason::end_of_scope && session.now() <= start && session.warp(warp()).live != 0)
    say("Nothing of it comes before this instruction.");
  show_focus(stop.reason != Reason::arrived, stop.reason == Reason::arrived ? shown : language);
}

void Terminal::show_breakpoint(const Stop& stop, bool went_forwards) {
  const Request request = requests.at(stop.breakpoint);
  const Breakpoint breakpoint = session.breakpoints().at(stop.breakpoint);
  if (!stop.complaint.empty()) console::report_error(fmt::format("in the condition: {}", stop.complaint));
  if (request.is_temporary) {
    session.remove_breakpoint(stop.breakpoint);
    requests.erase(stop.breakpoint);
  }
  if (std::holds_alternative<AtSites>(breakpoint.trigger)) {
    const std::string title = request.is_temporary ? "Temporary breakpoint" : "Breakpoint";
    const bool is_some = stop.lanes != stop.event->lanes;
    return say("{} {}{}", title, stop.breakpoint, is_some ? ", in " + label_lanes(stop.lanes) : "");
  }
  say("Watchpoint {}: {}", stop.breakpoint, request.text);
  show_change(*this, breakpoint, request, went_forwards);
  if (!stop.event) return say("{} a copy in a stream", went_forwards ? "after" : "before");
  say("{} this instruction in {}, at moment {}:", went_forwards ? "after" : "before", label_lanes(stop.lanes),
      stop.event->moment);
  if (went_forwards) show_line(stop.event->site);
}

void Terminal::show_end() {
  const std::optional<KernelFault>& fault = session.fault();
  if (!std::exchange(has_concluded_, true)) {
    status = std::max(status, session.conclude());
  } else if (fault) {
    console::report(fault->what());
  }
  say("The run has {} at moment {}.", fault ? "failed" : "ended", session.now());
  focus_shown_.reset();
  if (!fault || !session.focus()) return;
  if (const std::optional<Thread> culprit = session.culprit()) focus_on(culprit->warp, lane_bit(culprit->lane));
  show_focus(true);
  focus_shown_.reset();
}

std::string Terminal::describe(const Site& site) const {
  const std::vector<Place> places = own_places(session.module(), site);
  const std::string name = internal::readable_name(site.function->name);
  const std::string ptx = label_place(ptx_place(site));
  if (places.empty()) return fmt::format("{} at {}", name, ptx);
  const std::string source = label_place(places.back());
  return fmt::format("{} at {} ({})", name, language == Language::cuda ? source : ptx,
                     language == Language::cuda ? ptx : source);
}

void Terminal::show_focus(bool in_full, Language shown) {
  listed.reset();
  const WarpState state = session.warp(warp());
  const std::optional<Group> group = group_of(state, lane);
  if (!group) {
    focus_shown_.reset();
    const std::string who = state.live == 0 ? "the warp" : fmt::format("lane {}", lane);
    return say("[{}, moment {}] {} has exited", label_warp(state.id), session.now(), who);
  }
  const Site at = site();
  const auto before = std::exchange(focus_shown_, std::tuple(state.id, at.function, group->depth));
  if (in_full || before != focus_shown_) {
    source_shown_ = {};
    const std::string wait = group->wait == Wait::none ? "" : ", " + label_wait(*group);
    say("[{}, {}, moment {}] {}{}", label_warp(state.id), label_lanes(group->lanes), session.now(), describe(at), wait);
  } else if (lanes_shown_ != group->lanes) {
    say("[{}]", label_lanes(group->lanes));
  }
  lanes_shown_ = group->lanes;
  show_line(at, shown);
}

void Terminal::show_line(const Site& site, Language shown) {
  const std::vector<Place> places = own_places(session.module(), site);
  const std::optional<std::string> source = places.empty() ? std::nullopt : sources.text_at(places.back());
  if (source && (std::exchange(source_shown_, places.back()) != places.back() || shown == Language::cuda)) {
    say("{}\t{}", label_place(places.back()), *source);
  }
  if (source && shown == Language::cuda) return;
  if (site.instruction == nullptr) return say("at the end of the function");
  if (starts_statement(site) && !ends_statement(site)) {
    if (const std::optional<std::string> written = sources.text_at(ptx_place(site))) {
      return say("{}\t{}", site.instruction->position.line, cli::trim(*written));
    }
  }
  // The instruction itself, since a line may hold several, or a part of one.
  say("{}\t{}", site.instruction->position.line,
      frontend::print_instruction(session.module(), *site.function, *site.instruction));
}

}  // namespace warpemu::debugger
