// The commands that move through the run.
#include <algorithm>
#include <array>

#include "runtime/debugger/statements.hpp"
#include "runtime/debugger/terminal/verb.hpp"

namespace warpemu::debugger {
namespace {

using cli::refuse;
using enum Direction;
using Reason = Stop::Reason;
using Takes = Verb::Takes;

/// `warp` unless the arguments start with another, which it takes off them.
Scope take_scope(std::string_view& arguments) {
  constexpr auto names = std::to_array<std::string_view>({"warp", "block", "grid", "all"});
  if (arguments.empty() || cli::is_digit(arguments.front()) || arguments.front() == '-') return Scope::warp;
  const std::string_view word = take_word(arguments);
  const auto name = std::ranges::find(names, word);
  if (name == names.end()) cli::refuse_unknown("scope", word, names);
  return static_cast<Scope>(name - names.begin());
}

/// Makes a move `count` times, or until it ends in another way than `usual`.
Stop repeat(Terminal& terminal, std::uint64_t count, Reason usual, const std::function<Stop()>& move) {
  Stop stop;
  for (std::uint64_t done = 0; done < count; ++done) {
    if (done != 0 && terminal.should_stop()) return {Reason::interrupted};
    stop = move();
    if (stop.reason != usual) break;
  }
  return stop;
}

/// A line of the source, in one call. Inlined calls make it several, from the outermost in.
struct Statement {
  std::uint32_t depth = 0;
  std::vector<Place> places;

  /// Whether the warp has left it. Over calls, the lines of what it has inlined are its own.
  [[nodiscard]] bool is_left_for(const Statement& other, bool over_calls) const {
    if (other.places.empty()) return false;
    const std::size_t count = over_calls ? std::min(places.size(), other.places.size()) : other.places.size();
    return depth != other.depth || !std::ranges::equal(places, std::span(other.places).first(count));
  }
};

Statement statement_of(const Session& session, const Site& site, std::uint32_t depth) {
  return {depth, own_places(session.module(), site)};
}

Statement current_statement(const Session& session) {
  const std::vector<Group> groups = session.warp(*session.focus()).groups;
  return groups.empty() ? Statement{} : statement_of(session, groups[0].site, groups[0].depth);
}

Stop step_instruction(Session& session, Direction direction, bool over_calls) {
  return over_calls ? session.next(direction) : session.step(direction);
}

/// Either way, to the first instruction of another line.
Stop step_line(Terminal& terminal, Direction direction, bool over_calls) {
  Session& session = terminal.session;
  const Statement start = current_statement(session);
  Stop stop;
  const auto goes_on = [&] {
    stop = terminal.should_stop() ? Stop{Reason::interrupted} : step_instruction(session, direction, over_calls);
    return stop.reason == Reason::arrived;
  };
  const auto is_new = [&](const Statement& statement) {
    return start.places.empty() ? !statement.places.empty() : start.is_left_for(statement, over_calls);
  };
  do {
    if (!goes_on()) return stop;
  } while (!is_new(current_statement(session)));
  if (direction == forwards) return stop;

  Statement line = current_statement(session);
  if (over_calls && !start.places.empty()) line.places.resize(std::min(line.places.size(), start.places.size()));
  for (Moment first = session.now(); goes_on();) {
    const Statement earlier = current_statement(session);
    if (line.is_left_for(earlier, over_calls)) return session.go_to(first);
    if (!earlier.places.empty()) first = session.now();
  }
  return stop;
}

template <Direction direction, bool over_calls, bool by_instruction>
void step(Terminal& terminal, std::string_view arguments) {
  const Scope scope = over_calls ? Scope::warp : take_scope(arguments);
  const std::uint64_t count = read_count(arguments);
  const Language language = by_instruction || scope != Scope::warp ? Language::ptx : terminal.language;
  Session& session = terminal.session;
  const bool has_exited = session.warp(terminal.warp()).live == 0;
  terminal.move(
      [&] {
        // What has exited has no next instruction, so a step goes on with whoever runs now.
        if (direction == forwards && has_exited && scope == Scope::warp) return session.go_to(session.now());
        const bool by_statement = !by_instruction && has_compound_statements(session.module());
        if (direction == forwards && !over_calls && language == Language::ptx && !by_statement) {
          return session.skip(scope, count);
        }
        const auto once = [&] { return over_calls ? session.next(direction) : session.step(direction, scope); };
        return repeat(terminal, count, Reason::arrived, [&] {
          if (language == Language::cuda) return step_line(terminal, direction, over_calls);
          return by_statement ? to_statement(session, once) : once();
        });
      },
      language);
}

template <Direction direction>
void resume(Terminal& terminal, std::string_view arguments) {
  const std::uint64_t count = read_count(arguments);
  const auto once = [&] { return terminal.session.resume(direction); };
  terminal.move([&] { return repeat(terminal, count, Reason::breakpoint, once); });
}

void run(Terminal& terminal, std::string_view /*arguments*/) {
  terminal.move([&] { return terminal.session.run(); });
}

template <Direction direction>
void finish(Terminal& terminal, std::string_view arguments) {
  const Scope scope = take_scope(arguments);
  if (!arguments.empty()) refuse("expected warp, block, grid or all, not {}", cli::quote(arguments));
  // Out of the chosen frame, which need not be the innermost.
  const std::uint64_t count = scope == Scope::warp ? terminal.up + 1 : 1;
  const auto once = [&] { return terminal.session.finish(direction, scope); };
  terminal.jump([&] { return repeat(terminal, count, Reason::arrived, once); });
}

void until(Terminal& terminal, std::string_view arguments) {
  const std::vector<Site> sites = read_location(terminal, arguments);
  terminal.move([&] { return terminal.session.advance(sites); }, terminal.language);
}

void go_to(Terminal& terminal, std::string_view arguments) {
  const Moment moment = arguments == "start" || arguments == "begin" ? 0
                        : arguments == "end"                         ? UINT64_MAX
                                             : read_number(arguments, "a moment, 'start' or 'end'", UINT64_MAX);
  terminal.jump([&] { return terminal.session.go_to(moment); });
}

void start(Terminal& terminal, std::string_view /*arguments*/) { go_to(terminal, "start"); }

void enter(Terminal& terminal, std::string_view arguments) {
  Session& session = terminal.session;
  terminal.jump([&] {
    return arguments.empty() ? session.enter_child() : session.enter(read_number(arguments, "a grid", UINT64_MAX));
  });
}

void leave(Terminal& terminal, std::string_view /*arguments*/) {
  const std::optional<Event> request = terminal.grid().request;
  if (!request) refuse("the host launched grid {}", terminal.warp().grid);
  terminal.jump([&] { return terminal.session.go_to(request->moment); });
}

}  // namespace

std::vector<Verb> moving_verbs() {
  return {
      {"step", "s", "[SCOPE] [N]", "Run to the next line of the warp, or of its block, its grid or all.", Takes::scope,
       step<forwards, false, false>, true},
      {"next", "n", "[N]", "Run to the warp's next line, over calls.", Takes::text, step<forwards, true, false>, true},
      {"stepi", "si", "[SCOPE] [N]", "As step, by instructions of PTX in any language.", Takes::scope,
       step<forwards, false, true>, true},
      {"nexti", "ni", "[N]", "As next, by instructions.", Takes::text, step<forwards, true, true>, true},
      {"continue", "c", "[N]", "Run to a breakpoint, a finding, a fault or the end.", Takes::text, resume<forwards>,
       true},
      {"finish", "fin", "[SCOPE]", "Run until the call returns, or the warp, block or grid ends.", Takes::scope,
       finish<forwards>, true},
      {"until", "u advance", "LOCATION", "Run the warp to a location.", Takes::location, until},
      {"reverse-step", "rs", "[SCOPE] [N]", "As step, backwards.", Takes::scope, step<backwards, false, false>, true},
      {"reverse-next", "rn", "[N]", "As next, backwards.", Takes::text, step<backwards, true, false>, true},
      {"reverse-stepi", "rsi", "[SCOPE] [N]", "As stepi, backwards.", Takes::scope, step<backwards, false, true>, true},
      {"reverse-nexti", "rni", "[N]", "As nexti, backwards.", Takes::text, step<backwards, true, true>, true},
      {"reverse-continue", "rc", "[N]", "As continue, backwards.", Takes::text, resume<backwards>, true},
      {"reverse-finish", "", "[SCOPE]", "Go back to the call, or to the start of the warp, block or grid.",
       Takes::scope, finish<backwards>, true},
      {"run", "r", "", "Continue from the start.", Takes::nothing, run},
      {"start", "starti", "", "Go to the first instruction.", Takes::nothing, start},
      {"goto", "", "MOMENT|start|end", "Go to a moment, past any breakpoints.", Takes::text, go_to},
      {"enter", "", "[GRID]", "Go to the start of a grid; by default, of this grid's next child.", Takes::text, enter},
      {"leave", "", "", "Go back to the instruction that launched this grid.", Takes::nothing, leave},
  };
}

}  // namespace warpemu::debugger
