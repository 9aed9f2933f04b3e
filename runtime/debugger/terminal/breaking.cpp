// The commands for breakpoints and watchpoints.
#include <algorithm>

#include "runtime/cli/columns.hpp"
#include "runtime/debugger/labels.hpp"
#include "runtime/debugger/terminal/values.hpp"
#include "runtime/debugger/terminal/verb.hpp"

namespace warpemu::debugger {
namespace {

using cli::refuse;
using Takes = Verb::Takes;

/// `SUBJECT if CONDITION`, of which either may be missing.
cli::Cut cut_condition(std::string_view arguments) {
  constexpr std::string_view blanks = " \t";
  for (std::size_t at = 0; (at = arguments.find("if", at)) != std::string_view::npos; ++at) {
    const std::string_view rest = arguments.substr(at + 2);
    if (at != 0 && blanks.find(arguments[at - 1]) == std::string_view::npos) continue;
    if (rest.empty()) refuse("expected a condition after 'if'");
    if (rest.find_first_of(" \t(%!") == 0) return {cli::trim(arguments.substr(0, at)), cli::trim(rest), true};
  }
  return {arguments};
}

std::string describe_sites(const Terminal& terminal, const std::vector<Site>& sites) {
  const std::string others = sites.size() > 1 ? ", and " + cli::counted(sites.size() - 1, "more place") : "";
  return terminal.describe(sites.front()) + others;
}

template <bool is_temporary>
void add_breakpoint(Terminal& terminal, std::string_view arguments) {
  const cli::Cut parts = cut_condition(arguments);
  const std::vector<Site> sites =
      parts.head.empty() ? std::vector{terminal.site()} : read_location(terminal, parts.head);
  if (sites.front().instruction == nullptr) refuse("there is no instruction here");
  const unsigned number = terminal.session.add_breakpoint({AtSites{sites}, std::string(parts.tail)});
  terminal.requests[number] = {.is_temporary = is_temporary};
  say("{} {} in {}", is_temporary ? "Temporary breakpoint" : "Breakpoint", number, describe_sites(terminal, sites));
}

template <bool on_loads, bool on_stores>
void add_watchpoint(Terminal& terminal, std::string_view arguments) {
  const auto [expression, condition, has_condition] = cut_condition(arguments);
  Session& session = terminal.session;
  const WarpId warp = terminal.warp();
  Breakpoint watch = session.watch_on(expression, warp, terminal.lane, terminal.up);
  watch.condition = condition;
  Request request{std::string(expression)};
  if (auto* memory = std::get_if<OnMemory>(&watch.trigger)) {
    session.require_memory(memory->range);
    memory->on_loads = on_loads;
    memory->on_stores = on_stores;
    const std::optional<Symbol> array = session.find_array(expression, warp, terminal.lane, terminal.up);
    request.type = array ? array->type : session.evaluate(expression, warp, terminal.lane, terminal.up).type;
  } else if (on_loads) {
    refuse("a register can be watched only for writes; memory is as in y[3] or y[:]");
  } else {
    note_hidden_array(terminal, expression);
  }
  const unsigned number = session.add_breakpoint(std::move(watch));
  terminal.requests[number] = std::move(request);
  say("Watchpoint {}: {}", number, expression);
}

unsigned read_breakpoint(const Terminal& terminal, std::string_view word) {
  const auto number = static_cast<unsigned>(read_number(word, "a breakpoint's number"));
  if (!terminal.requests.contains(number)) refuse("there is no breakpoint {}", number);
  return number;
}

/// All of them, for no arguments.
std::vector<unsigned> read_breakpoints(const Terminal& terminal, std::string_view arguments) {
  std::vector<unsigned> numbers;
  while (!arguments.empty()) numbers.push_back(read_breakpoint(terminal, take_word(arguments)));
  const bool means_all = numbers.empty();
  std::vector<unsigned> chosen;
  for (const auto& [number, request] : terminal.requests) {
    if (means_all || std::ranges::count(numbers, number) != 0) chosen.push_back(number);
  }
  return chosen;
}

void remove(Terminal& terminal, std::string_view arguments) {
  for (const unsigned number : read_breakpoints(terminal, arguments)) {
    terminal.session.remove_breakpoint(number);
    terminal.requests.erase(number);
  }
}

void clear(Terminal& terminal, std::string_view arguments) {
  const Site site = arguments.empty() ? terminal.site() : read_location(terminal, arguments).front();
  std::string numbers;
  for (const auto& [number, breakpoint] : terminal.session.breakpoints()) {
    const auto* at = std::get_if<AtSites>(&breakpoint.trigger);
    if (at != nullptr && std::ranges::count(at->sites, site.instruction, &Site::instruction) != 0)
      numbers += fmt::format("{} ", number);
  }
  if (numbers.empty()) refuse("there is no breakpoint in {}", terminal.describe(site));
  remove(terminal, numbers);
}

template <bool is_enabled>
void enable(Terminal& terminal, std::string_view arguments) {
  for (const unsigned number : read_breakpoints(terminal, arguments)) {
    Breakpoint breakpoint = terminal.session.breakpoints().at(number);
    breakpoint.is_enabled = is_enabled;
    terminal.session.replace_breakpoint(number, std::move(breakpoint));
  }
}

void set_condition(Terminal& terminal, std::string_view arguments) {
  const unsigned number = read_breakpoint(terminal, take_word(arguments));
  Breakpoint breakpoint = terminal.session.breakpoints().at(number);
  breakpoint.condition = arguments;
  terminal.session.replace_breakpoint(number, std::move(breakpoint));
}

std::vector<std::string> row_of(const Terminal& terminal, unsigned number, const Breakpoint& breakpoint) {
  const Request& request = terminal.requests.at(number);
  std::string kind = "watch";
  std::string what = request.text;
  if (const auto* at = std::get_if<AtSites>(&breakpoint.trigger)) {
    kind = request.is_temporary ? "tbreak" : "break";
    what = describe_sites(terminal, at->sites);
  } else if (const auto* memory = std::get_if<OnMemory>(&breakpoint.trigger)) {
    if (memory->on_loads) kind = memory->on_stores ? "awatch" : "rwatch";
    if (memory->range.space != isa::Space::global) what += " of " + label_warp(memory->range.warp);
  } else {
    what += " of " + label_warp(std::get<OnRegister>(breakpoint.trigger).warp);
  }
  if (!breakpoint.condition.empty()) what += " if " + breakpoint.condition;
  return {std::to_string(number), kind, breakpoint.is_enabled ? "yes" : "no", what};
}

void list_breakpoints(Terminal& terminal, std::string_view /*arguments*/) {
  if (terminal.requests.empty()) return say("There are no breakpoints or watchpoints.");
  cli::Rows rows = {{"Number", "Kind", "Enabled", "What"}};
  for (const auto& [number, breakpoint] : terminal.session.breakpoints()) {
    rows.push_back(row_of(terminal, number, breakpoint));
  }
  cli::console::print(cli::in_columns(rows));
}

}  // namespace

std::vector<Verb> breaking_verbs() {
  return {
      {"break", "b br", "[LOCATION] [if CONDITION]", "Stop before a line, a label or a function.", Takes::location,
       add_breakpoint<false>},
      {"tbreak", "", "[LOCATION] [if CONDITION]", "The same, once.", Takes::location, add_breakpoint<true>},
      {"watch", "wa", "PLACE [if CONDITION]", "Stop when memory, or a register of the warp, is written.",
       Takes::expression, add_watchpoint<false, true>},
      {"rwatch", "", "PLACE [if CONDITION]", "Stop when memory is read.", Takes::expression,
       add_watchpoint<true, false>},
      {"awatch", "", "PLACE [if CONDITION]", "Stop when memory is read or written.", Takes::expression,
       add_watchpoint<true, true>},
      {"condition", "", "N [CONDITION]", "Change or remove a breakpoint's condition.", Takes::expression,
       set_condition},
      {"delete", "d", "[N...]", "Remove some breakpoints, or all.", Takes::text, remove},
      {"clear", "", "[LOCATION]", "Remove those at a location.", Takes::location, clear},
      {"disable", "dis", "[N...]", "Turn some off, or all.", Takes::text, enable<false>},
      {"enable", "en", "[N...]", "Turn them on again.", Takes::text, enable<true>},
      {"info breakpoints", "b watchpoints", "", "List them.", Takes::nothing, list_breakpoints},
  };
}

}  // namespace warpemu::debugger
