// The commands that show values, code and the past.
#include <algorithm>

#include "emulator/lanes.hpp"
#include "frontend/frontend.hpp"
#include "runtime/cli/arrays/array.hpp"
#include "runtime/cli/columns.hpp"
#include "runtime/debugger/labels.hpp"
#include "runtime/debugger/statements.hpp"
#include "runtime/debugger/terminal/values.hpp"
#include "runtime/debugger/terminal/verb.hpp"

namespace warpemu::debugger {
namespace {

using cli::quote;
using cli::refuse;
using Takes = Verb::Takes;

constexpr std::uint32_t lines_listed = 10;

void display(Terminal& terminal, std::string_view arguments) {
  if (!arguments.empty()) {
    const unsigned number = terminal.displays.empty() ? 1 : terminal.displays.rbegin()->first + 1;
    show_expression(terminal, arguments, fmt::format("{}: ", number));
    terminal.displays[number] = arguments;
    return;
  }
  for (const auto& [number, shown] : terminal.displays) show_display(terminal, number, shown);
}

void undisplay(Terminal& terminal, std::string_view arguments) {
  if (arguments.empty()) terminal.displays.clear();
  while (!arguments.empty()) {
    const auto number = static_cast<unsigned>(read_number(take_word(arguments), "a display's number"));
    if (terminal.displays.erase(number) == 0) refuse("there is no display {}", number);
  }
}

/// gdb's `x/NFU ADDRESS`.
void examine(Terminal& terminal, std::string_view arguments) {
  const std::string_view letters = arguments.starts_with('/') ? take_word(arguments).substr(1) : "";
  const std::string_view digits = letters.substr(0, letters.find_first_not_of("0123456789"));
  char format = 'x';
  unsigned bits = 32;
  for (const char letter : letters.substr(digits.size())) {
    if (const std::size_t size = std::string_view("bhwg").find(letter); size != std::string_view::npos) {
      bits = 8U << size;
    } else if (std::string_view("xduft").find(letter) != std::string_view::npos) {
      format = letter;
    } else {
      refuse("unknown letter {}; formats are x, d, u, f and t, and sizes b, h, w and g", quote({&letter, 1}));
    }
  }
  const Session& session = terminal.session;
  const auto find = [&](std::string_view text) {
    return session.find_array(text, terminal.warp(), terminal.lane, terminal.up);
  };
  // An array may lie in any space. All else is a generic address.
  Symbol memory = find(arguments).value_or(Symbol{});
  if (memory.type == isa::Type::none) memory = *find(fmt::format("b8[{}]@1", arguments));
  memory.type = *isa::type_named(fmt::format("b{}", bits));
  memory.range.bytes = (digits.empty() ? 1 : read_number(digits, "a count")) * bits / 8;
  const std::string name = name_address(terminal.symbols(), memory.range.space, memory.range.address);
  show_array(terminal, fmt::format("{:#x}{}", memory.range.address, name.empty() ? "" : " <" + name + ">"), memory,
             format);
}

void list_registers(Terminal& terminal, std::string_view arguments) {
  const Session& session = terminal.session;
  std::vector<Register> registers;
  if (arguments.empty()) {
    registers = session.registers(terminal.warp(), terminal.lane, terminal.up);
    std::erase_if(registers, [](const Register& reg) { return !is_worth_listing(reg); });
    if (registers.empty()) return say("No register has a value yet.");
  }
  while (!arguments.empty()) {
    registers.push_back(session.evaluate(take_word(arguments), terminal.warp(), terminal.lane, terminal.up));
  }
  const std::vector<Symbol> symbols = session.symbols();
  const LaneMask lanes = session.warp(terminal.warp()).lanes;
  cli::Rows rows;
  for (const Register& reg : registers) {
    rows.push_back({reg.changed != 0 ? "*" : "", reg.name, std::string(isa::name_of(reg.type)),
                    summarise_with_symbols(reg, lanes, symbols)});
  }
  cli::console::print(cli::in_columns(rows));
}

void list_symbols(Terminal& terminal, std::string_view /*arguments*/) {
  cli::Rows rows = {{"Name", "Space", "Type", "Shape", "Address"}};
  for (const Symbol& symbol : terminal.symbols()) {
    rows.push_back({short_name(symbol), std::string(isa::name_of(symbol.range.space)),
                    std::string(isa::name_of(symbol.type)), cli::format_shape(symbol.shape),
                    fmt::format("{:#x}", symbol.range.address)});
  }
  cli::console::print(cli::in_columns(rows));
}

void show_access(Terminal& terminal, std::string_view /*arguments*/) {
  Session& session = terminal.session;
  const WarpId warp = terminal.warp();
  const std::optional<Event> event = session.event_at(session.now() - (terminal.is_at_end() ? 1 : 0));
  if (!event || event->warp != warp || (terminal.is_at_end() && !session.fault())) refuse("this warp does not run now");
  const Details details = session.details(event->moment);
  const std::vector<Symbol> symbols = terminal.symbols();
  for (const Access& access : details.accesses) {
    const auto label = [&](const Register& addresses, unsigned lane) {
      const std::string name = name_address(symbols, access.space, addresses.values[lane]);
      return name.empty() ? fmt::format("{:#x}", addresses.values[lane]) : name;
    };
    const Register addresses{.type = isa::Type::u64, .values = access.addresses, .written = access.lanes};
    say("{} {} of {} in {}: {}", isa::name_of(access.space),
        std::array{"load", "store", "atomic"}[static_cast<std::size_t>(access.kind)],
        cli::counted(access.bytes, "byte"), label_lanes(access.lanes), summarise(addresses, access.lanes, label));
  }
  if (details.shuffle_sources) {
    Register sources{.type = isa::Type::u32, .written = event->passing};
    std::ranges::copy(*details.shuffle_sources, sources.values.begin());
    say("shuffle in {}, from: {}", label_lanes(event->passing), summarise(sources, event->passing));
  } else if (details.accesses.empty()) {
    say("The instruction touches no memory.");
  }
}

void list_findings(Terminal& terminal, std::string_view /*arguments*/) {
  if (terminal.session.findings().empty())
    say("There are no findings as far as the job has run. They need --sanitize.");
  for (const Finding& finding : terminal.session.findings()) {
    say("At moment {}:\n{}", std::max<Moment>(finding.moment, 1) - 1, cli::trim(finding.text));
  }
}

void show_write(Terminal& terminal, std::string_view what, const Write& write) {
  if (!write.event) return say("{}: last written by a copy in a stream, after moment {}", what, write.moment);
  say("{}: last written at moment {} by {}, {}, in {}", what, write.moment, label_warp(write.event->warp),
      label_lanes(write.lanes), terminal.describe(write.event->site));
  terminal.show_line(write.event->site);
}

/// The lanes of a register may have got their values from different instructions.
void who(Terminal& terminal, std::string_view arguments) {
  Session& session = terminal.session;
  Breakpoint watch = session.watch_on(arguments, terminal.warp(), terminal.lane, terminal.up);
  auto* reg = std::get_if<OnRegister>(&watch.trigger);
  if (reg == nullptr) {
    session.require_memory(std::get<OnMemory>(watch.trigger).range);
    const std::optional<Write> write = session.last_write(watch);
    return write ? show_write(terminal, arguments, *write)
                 : say("Nothing has written {} since the first instruction.", arguments);
  }
  note_hidden_array(terminal, arguments);
  reg->lanes = session.evaluate(arguments, terminal.warp(), terminal.lane, terminal.up).written;
  if (reg->lanes == 0) return say("Nothing has written {} yet.", arguments);
  for (std::optional<Write> write; reg->lanes != 0 && (write = session.last_write(watch));
       reg->lanes &= ~write->lanes) {
    show_write(terminal, arguments, *write);
  }
}

void show_history(Terminal& terminal, std::string_view arguments) {
  const Session& session = terminal.session;
  const std::uint64_t count = arguments.empty() ? 2 * lines_listed : read_count(arguments);
  const std::vector<Event> events = session.history(terminal.warp(), session.now(), count, 0);
  if (events.empty()) say("The warp has run no instruction yet.");
  for (const auto& [moment, warp, site, lanes, passing, depth] : events) {
    say("{:>7} {} {:>5}  {}", moment, draw_lanes(lanes, passing), site.instruction->position.line,
        frontend::print_instruction(session.module(), *site.function, *site.instruction));
  }
}

/// Where a listing is to have its middle.
Place read_listed_place(Terminal& terminal, std::string_view location, const Place& current) {
  if (location.empty()) return current;
  if (!std::ranges::all_of(location, cli::is_digit))
    return place_in_language(terminal, read_location(terminal, location).front());
  return {terminal.listed.value_or(current).file, static_cast<std::uint32_t>(read_number(location, "a line"))};
}

void list(Terminal& terminal, std::string_view arguments) {
  const Place current = place_in_language(terminal, terminal.site());
  const cli::Cut range = cli::cut(arguments, ',');
  const bool goes_on = arguments.empty() && terminal.listed;
  Place place = goes_on ? *terminal.listed : read_listed_place(terminal, range.head, current);
  const std::vector<std::string>& lines = terminal.sources.lines_of(place.file);
  if (lines.empty()) refuse("cannot read {}", quote(place.file));
  if (place.line > lines.size()) refuse("{} has only {}", quote(place.file), cli::counted(lines.size(), "line"));
  if (!goes_on && !range.found) place.line -= std::min(place.line, lines_listed / 2);
  place.line = std::max(place.line, 1U);
  const std::uint64_t last = range.tail.empty() ? place.line + lines_listed - 1 : read_number(range.tail, "a line");
  for (; place.line <= std::min(last, lines.size()); ++place.line) {
    say("{:2} {:<4} {}", place == current ? "=>" : "", place.line, lines[place.line - 1]);
  }
  terminal.listed = place;
}

void disassemble(Terminal& terminal, std::string_view arguments) {
  const Language language = std::exchange(terminal.language, Language::ptx);
  const std::shared_ptr<void> restore(nullptr, [&](void*) { terminal.language = language; });
  terminal.listed.reset();
  list(terminal, arguments);
  terminal.listed.reset();
}

void set_language(Terminal& terminal, std::string_view arguments) {
  constexpr auto names = std::to_array<std::string_view>({"ptx", "cuda"});
  if (std::ranges::count(names, arguments) == 0) cli::refuse_unknown("language", arguments, names);
  if (arguments == "cuda" && terminal.session.module().source_files.empty())
    refuse("the PTX names no source: compile it with -lineinfo");
  terminal.language = arguments == "cuda" ? Language::cuda : Language::ptx;
  terminal.listed.reset();
}

}  // namespace

std::vector<Verb> inspecting_verbs() {
  return {
      {"print", "p", "[/FORMAT] EXPRESSION", "Show a value in all lanes, or an array.", Takes::expression,
       [](Terminal& terminal, std::string_view arguments) { show_expression(terminal, arguments); }},
      {"display", "", "[[/FORMAT] EXPRESSION]", "Print it after each move.", Takes::expression, display},
      {"undisplay", "", "[N...]", "Stop that.", Takes::text, undisplay},
      {"x", "", "[/NFU] ADDRESS", "Show memory: N units of size U in format F.", Takes::expression, examine},
      {"who", "", "PLACE", "Say who last wrote a register or memory.", Takes::expression, who},
      {"info registers", "r locals", "[NAME...]", "The registers that have values; * marks the latest results.",
       Takes::expression, list_registers},
      {"info variables", "buffers", "", "The buffers, variables and parameters.", Takes::nothing, list_symbols},
      {"info access", "", "", "What each lane is about to read or write.", Takes::nothing, show_access},
      {"info findings", "", "", "What the sanitizer has found.", Takes::nothing, list_findings},
      {"history", "", "[N]", "The warp's latest instructions, with their lanes.", Takes::text, show_history},
      {"list", "l", "[LOCATION[,LINE]]", "Show the code around the focus or a location, or go on with that.",
       Takes::location, list, true},
      {"disassemble", "disas", "[LOCATION[,LINE]]", "List PTX in any language.", Takes::location, disassemble},
      {"set language", "", "ptx|cuda", "Choose whose lines step, next, break and list mean.", Takes::language,
       set_language},
  };
}

}  // namespace warpemu::debugger
