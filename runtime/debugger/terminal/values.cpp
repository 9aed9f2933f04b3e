#include "runtime/debugger/terminal/values.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "emulator/lanes.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/debugger/labels.hpp"

namespace warpemu::debugger {
namespace {

namespace console = cli::console;
using cli::refuse;
using emulator::EachLane;
using isa::Type;

/// Of an array that is named as a whole. A range is shown in full.
constexpr std::uint64_t most_elements = 200;
constexpr std::uint64_t most_changes = 8;
/// How far beyond an array an address is still named after it.
constexpr std::uint64_t overrun_bytes = 1 << 16;
/// How much memory is read at a time.
constexpr std::uint64_t piece_bytes = 1 << 16;

/// The same bits, as gdb's letter asks for them. Zero leaves them as they are.
Type type_in_format(Type type, char format) {
  if (format == 0 || format == 't' || type == Type::pred || type == Type::b128) return type;
  const char kind = format == 'x' ? 'b' : format == 'd' ? 's' : format;
  const std::optional<Type> other = isa::type_named(fmt::format("{}{}", kind, isa::bits_of(type)));
  if (!other) refuse("there is no float of {} bits", isa::bits_of(type));
  return format == 'f' && isa::is_float(type) ? type : *other;
}

std::string label_in_format(const Register& reg, unsigned lane, char format) {
  if (format != 't' || (reg.written & emulator::lane_bit(lane)) == 0) return label_value(reg, lane);
  return reg.type == Type::b128 ? fmt::format("{:064b}{:064b}", reg.upper[lane], reg.values[lane])
                                : fmt::format("{:0{}b}", reg.values[lane], isa::bits_of(reg.type));
}

std::string label_element(Type type, const std::byte* bytes, char format = 0) {
  Register element{.type = type_in_format(type, format), .written = 1};
  const std::size_t size = isa::bytes_of(type);
  std::memcpy(element.values.data(), bytes, std::min<std::size_t>(size, 8));
  if (size > 8) std::memcpy(element.upper.data(), bytes + 8, 8);
  return label_in_format(element, 0, format);
}

bool holds_pointers(const Register& reg, LaneMask lanes) {
  for (const unsigned lane : EachLane(lanes & reg.written)) {
    if (looks_like_pointer(reg, lane)) return true;
  }
  return false;
}

std::string label_pointer(const Register& reg, unsigned lane, std::span<const Symbol> symbols) {
  if ((reg.written & emulator::lane_bit(lane)) == 0) return label_value(reg, lane);
  const std::string name = name_address(symbols, isa::Space::global, reg.values[lane]);
  return name.empty() ? fmt::format("{:#x}", reg.values[lane]) : '&' + name;
}

/// On one line, unless that is too long for a terminal, which then gets rows that say where they start.
void show_row(std::string_view label, const std::vector<std::string>& values, std::string_view noun) {
  std::string line = fmt::format("{} =", label);
  for (const std::string& value : values) line += ' ' + value;
  if (!console::output_is_terminal() || line.size() < console::output_columns()) return say("{}", line);
  const std::size_t width = std::ranges::max(values, {}, &std::string::size).size() + 1;
  const std::size_t digits = std::to_string(values.size() - 1).size();
  const std::size_t room = console::output_columns() - std::min(console::output_columns(), noun.size() + digits + 4);
  const std::size_t columns = std::bit_floor(std::max<std::size_t>(room / width, 1));
  console::print(fmt::format("{} =", label));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % columns == 0) console::print(fmt::format("\n {}{:>{}}:", noun, i, digits));
    console::print(fmt::format("{:>{}}", values[i], width));
  }
  console::print("\n");
}

void show_lanes(Terminal& terminal, std::string_view label, Register reg, char format) {
  const std::vector<Symbol> symbols = terminal.symbols();
  const LaneMask lanes = terminal.session.warp(terminal.warp()).lanes;
  const bool are_pointers = format == 0 && holds_pointers(reg, lanes);
  reg.type = type_in_format(reg.type, format);
  std::vector<std::string> values;
  for (const unsigned lane : EachLane(lanes)) {
    values.push_back(are_pointers ? label_pointer(reg, lane, symbols) : label_in_format(reg, lane, format));
  }
  if (std::ranges::count(values, values.front()) == std::ssize(values)) values.resize(1);
  if ((reg.written & lanes) == 0) values = {"no value yet"};
  show_row(label, values, "lane ");
}

Range part_of(Range range, std::uint64_t offset) {
  range.address += offset;
  range.bytes = std::min(range.bytes - offset, piece_bytes);
  return range;
}

/// What `look` gives before the step and after it. The session comes back to where it was.
template <class Look>
auto before_and_after(Terminal& terminal, bool went_forwards, const Look& look) {
  Session& session = terminal.session;
  const Moment now = session.now();
  const WarpId focus = terminal.warp();
  const auto attempt = [&]() -> std::optional<decltype(look())> {
    try {
      return look();
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  const auto here = attempt();
  session.go_to(went_forwards ? now - 1 : now + 1);
  const auto there = attempt();
  session.go_to(now);
  session.set_focus(focus);
  return went_forwards ? std::pair(there, here) : std::pair(here, there);
}

void show_memory_change(Terminal& terminal, const Range& range, const Request& request, bool went_forwards) {
  const std::vector<Symbol> symbols = terminal.symbols();
  const std::size_t size = isa::bytes_of(request.type);
  std::uint64_t changes = 0;
  for (std::uint64_t start = 0; start < range.bytes; start += piece_bytes) {
    const auto [before, after] =
        before_and_after(terminal, went_forwards, [&] { return terminal.session.read(part_of(range, start)); });
    if (!before || !after) return;
    if (before == after && range.bytes == size) return say("Value = {}", label_element(request.type, after->data()));
    for (std::size_t i = 0; before != after && i + size <= after->size(); i += size) {
      if (std::memcmp(&(*before)[i], &(*after)[i], size) == 0 || ++changes > most_changes) continue;
      const std::string old = label_element(request.type, &(*before)[i]);
      const std::string fresh = label_element(request.type, &(*after)[i]);
      if (range.bytes == size) return say("Old value = {}\nNew value = {}", old, fresh);
      const std::string name = name_address(symbols, range.space, range.address + start + i);
      say("{}: {} -> {}", name.empty() ? fmt::format("element {}", (start + i) / size) : name, old, fresh);
    }
  }
  if (changes > most_changes) say("and {} more", changes - most_changes);
}

}  // namespace

std::string short_name(const Symbol& symbol) {
  const std::string name = internal::readable_name(symbol.name);
  return name.substr(name.rfind(':') + 1);
}

std::string name_address(std::span<const Symbol> symbols, isa::Space space, std::uint64_t address) {
  for (const std::uint64_t margin : {std::uint64_t{0}, space == isa::Space::global ? overrun_bytes : 0}) {
    for (const Symbol& symbol : symbols) {
      const std::uint64_t offset = address - symbol.range.address;
      if (symbol.range.space != space || offset >= symbol.range.bytes + (symbol.shape.empty() ? 0 : margin)) continue;
      const std::uint64_t size = isa::bytes_of(symbol.type);
      return short_name(symbol) + (symbol.shape.empty() ? "" : fmt::format("[{}]", offset / size)) +
             (offset % size == 0 ? "" : fmt::format("+{}", offset % size));
    }
  }
  return {};
}

std::string summarise_with_symbols(const Register& reg, LaneMask lanes, std::span<const Symbol> symbols) {
  if (!holds_pointers(reg, lanes)) return summarise(reg, lanes);
  return summarise(reg, lanes, [&](const Register&, unsigned lane) { return label_pointer(reg, lane, symbols); });
}

void note_hidden_array(const Terminal& terminal, std::string_view name) {
  const std::vector<Symbol> symbols = terminal.symbols();
  const auto hidden = std::ranges::find(symbols, name, &Symbol::name);
  if (hidden == symbols.end() || hidden->shape.empty()) return;
  console::report(fmt::format("note: {0} is a register here; the array is {0}[:]", name));
}

void show_array(Terminal& terminal, std::string_view label, const Symbol& array, char format) {
  const std::size_t size = isa::bytes_of(array.type);
  // A range that runs out of memory is refused before any of it is shown.
  terminal.session.require_memory(array.range);
  const bool is_short = array.range.bytes <= piece_bytes;
  if (!is_short) console::print(fmt::format("{} =", label));
  for (std::uint64_t start = 0; start < array.range.bytes && !terminal.should_stop(); start += piece_bytes) {
    const std::vector<std::byte> bytes = terminal.session.read(part_of(array.range, start));
    std::vector<std::string> values;
    for (std::size_t i = 0; i + size <= bytes.size(); i += size)
      values.push_back(label_element(array.type, &bytes[i], format));
    if (is_short) return show_row(label, values, "");
    for (const std::string& value : values) console::print(' ' + value);
  }
  is_short ? say("{} has no elements", label) : console::print("\n");
}

void show_expression(Terminal& terminal, std::string_view arguments, std::string_view prefix) {
  char format = 0;
  if (arguments.starts_with('/')) {
    const std::string_view letters = arguments.substr(1, arguments.find_first_of(" \t") - 1);
    if (letters.size() != 1 || letters.find_first_of("xduft") != 0)
      refuse("unknown format {}; choose from x, d, u, f and t", cli::quote(letters));
    format = letters[0];
    arguments = cli::trim(arguments.substr(2));
  }
  const Session& session = terminal.session;
  const std::string label = fmt::format("{}{}", prefix, arguments);
  std::optional<Symbol> array = session.find_array(arguments, terminal.warp(), terminal.lane, terminal.up);
  if (!array) {
    if (prefix.empty()) note_hidden_array(terminal, arguments);
    return show_lanes(terminal, label, session.evaluate(arguments, terminal.warp(), terminal.lane, terminal.up),
                      format);
  }
  const std::uint64_t count = array->range.bytes / isa::bytes_of(array->type);
  const bool is_cut = count > most_elements && arguments.find_first_of("[@") == std::string_view::npos;
  if (is_cut) array->range.bytes = most_elements * isa::bytes_of(array->type);
  show_array(terminal, label, *array, format);
  if (is_cut) say("and {} more, which {}[{}:] shows", count - most_elements, arguments, most_elements);
}

void show_display(Terminal& terminal, unsigned number, std::string_view arguments) {
  try {
    show_expression(terminal, arguments, fmt::format("{}: ", number));
  } catch (const InputError&) {
    say("{}: {} has no meaning here", number, arguments);
  }
}

void show_change(Terminal& terminal, const Breakpoint& watch, const Request& request, bool went_forwards) {
  if (const auto* memory = std::get_if<OnMemory>(&watch.trigger)) {
    return show_memory_change(terminal, memory->range, request, went_forwards);
  }
  const Session& session = terminal.session;
  const WarpId warp = std::get<OnRegister>(watch.trigger).warp;
  const auto [before, after] = before_and_after(terminal, went_forwards, [&] {
    const Register reg = session.evaluate(request.text, warp, terminal.lane);
    return summarise_with_symbols(reg, session.warp(warp).lanes, session.symbols());
  });
  if (before) say("Old value = {}", *before);
  if (after) say("New value = {}", *after);
}

std::string label_wait(const Group& group) {
  switch (group.wait) {
    case Wait::none: return "ready";
    case Wait::turn: return "waits while others run";
    case Wait::polling: return "polls";
    case Wait::members: return "waits for its member mask";
    case Wait::barrier: break;
  }
  return fmt::format("waits at barrier {}", group.barrier);
}

}  // namespace warpemu::debugger
