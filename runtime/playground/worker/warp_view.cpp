#include "runtime/playground/worker/warp_view.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include <fmt/core.h>

#include "emulator/lanes.hpp"
#include "emulator/observers/profiler/requests.hpp"
#include "isa/hardware.hpp"
#include "runtime/cli/arrays/element.hpp"

namespace warpemu::playground {
namespace {

using debugger::Event;
using debugger::LaneMask;
using debugger::Register;
using debugger::Session;
using debugger::Symbol;
using debugger::WarpState;

constexpr int instructions_each_way = 100;
constexpr std::size_t most_registers = 256;
/// What moves more for a lane is a copy, and has no drawing.
constexpr unsigned widest_access = 16;

// Each in the order of its enumeration.
constexpr auto wait_names = std::to_array<std::string_view>({"none", "turn", "polling", "members", "barrier"});
constexpr auto access_names = std::to_array<std::string_view>({"load", "store", "atomic"});

unsigned line_of(const debugger::Site& site) {
  return site.instruction != nullptr ? site.instruction->position.line : site.function->position.line;
}

LaneMask leaving(const Event& event) {
  const std::string_view mnemonic = event.site.instruction->form->mnemonic;
  return mnemonic == "exit" || (mnemonic == "ret" && event.depth == 0) ? event.passing : 0;
}

/// The instructions of one statement, as some lanes ran them.
using Row = std::span<const Event>;

std::vector<Row> rows_of(std::span<const Event> events) {
  std::vector<Row> rows;
  for (const Event& event : events) {
    const bool continues = !rows.empty() && !debugger::starts_statement(event.site) &&
                           debugger::share_statement(*rows.back().back().site.instruction, *event.site.instruction);
    if (continues) {
      rows.back() = {rows.back().data(), rows.back().size() + 1};
    } else {
      rows.emplace_back(&event, 1);
    }
  }
  return rows;
}

/// The first grid that each moment launches.
std::map<debugger::Moment, std::uint64_t> children_within(const Scene& scene, const std::vector<Row>& rows) {
  std::map<debugger::Moment, std::uint64_t> children;
  for (const debugger::Work& work : scene.work) {
    if (!work.request || work.kernel == nullptr || rows.empty()) continue;
    const debugger::Moment moment = work.request->moment;
    if (moment >= rows.front().front().moment && moment <= rows.back().back().moment) children.emplace(moment, work.id);
  }
  return children;
}

Json describe_rows(const Scene& scene, const std::vector<Row>& rows, std::size_t current, LaneMask live_now) {
  std::vector<LaneMask> live(rows.size() + 1, live_now);
  for (std::size_t at = current; at-- > 0;) live[at] = live[at + 1] | rows[at].front().lanes;
  for (std::size_t at = current; at < rows.size(); ++at) live[at + 1] = live[at] & ~leaving(rows[at].back());

  const auto children = children_within(scene, rows);
  Json described = Json::array();
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Event& first = rows[at].front();
    const Event& last = rows[at].back();
    const auto child = children.find(last.moment);
    described.push(Json::object({{"moment", first.moment},
                                 {"line", line_of(first.site)},
                                 {"text", scene.statements.text_at(first.site)},
                                 {"lanes", first.lanes},
                                 // Lanes whose guard fails jump over the rest of a statement.
                                 {"passing", debugger::ends_statement(last.site) ? last.passing : 0},
                                 {"live", live[at]},
                                 {"depth", first.depth},
                                 {"child", child != children.end() ? Json(child->second) : Json()}}));
  }
  return described;
}

Json describe_state(const Scene& scene, const WarpState& warp) {
  const auto group = [&](const debugger::Group& one) {
    return Json::object({{"lanes", one.lanes},
                         {"line", line_of(one.site)},
                         {"text", scene.statements.text_at(one.site)},
                         {"wait", wait_names.at(static_cast<std::size_t>(one.wait))},
                         {"barrier", one.barrier}});
  };
  return Json::object({{"id", describe_id(warp.id)},
                       {"lanes", warp.lanes},
                       {"live", warp.live},
                       {"groups", Json::array(warp.groups, group)}});
}

/// One past its end counts too, unless another starts there.
const Symbol* symbol_at(const std::vector<Symbol>& symbols, isa::Space space, std::uint64_t address) {
  const Symbol* found = nullptr;
  for (const Symbol& symbol : symbols) {
    const std::uint64_t offset = address - symbol.range.address;
    if (symbol.range.space != space || offset > symbol.range.bytes) continue;
    if (offset < symbol.range.bytes) return &symbol;
    found = &symbol;
  }
  return found;
}

std::string show_address(const Symbol& symbol, std::uint64_t address) {
  return address == symbol.range.address ? symbol.name
                                         : fmt::format("{}+{}", symbol.name, address - symbol.range.address);
}

/// Compilers keep integers in `.b` registers, so those are decimal until they look like bit patterns.
std::string show_value(const Register& reg, unsigned lane, const std::vector<Symbol>& symbols) {
  const std::uint64_t bits = reg.values[lane];
  if (reg.type == isa::Type::b128) return fmt::format("0x{:x}{:016x}", reg.upper[lane], bits);
  const Symbol* symbol = isa::bytes_of(reg.type) == 8 ? symbol_at(symbols, isa::Space::global, bits) : nullptr;
  if (symbol != nullptr) return show_address(*symbol, bits);
  const std::string_view type = isa::name_of(reg.type);
  if (type == "pred" || (type.starts_with('b') && !type.starts_with("bf") && bits < (1U << 24))) {
    return std::to_string(bits);
  }
  return cli::find_element_type(type) ? cli::format_element(reg.type, bits) : fmt::format("{:#x}", bits);
}

Json describe_register(const Register& reg, const std::vector<Symbol>& symbols) {
  Json values = Json::array();
  for (unsigned lane = 0; lane < isa::warp_size; ++lane)
    values.push((reg.written & emulator::lane_bit(lane)) != 0 ? show_value(reg, lane, symbols) : "");
  return Json::object(
      {{"name", reg.name}, {"type", isa::name_of(reg.type)}, {"values", values}, {"changed", reg.changed}});
}

void gather_sources(const isa::Operand& operand, std::vector<std::uint32_t>& registers) {
  if (operand.is_result) return;
  if (operand.kind == isa::Operand::Kind::reg && std::ranges::count(registers, operand.index) == 0) {
    registers.push_back(operand.index);
  }
  for (const isa::Operand& element : operand.elements) gather_sources(element, registers);
}

emulator::Passes count_passes(const debugger::Access& access, const isa::DeviceProfile& device) {
  if (access.space != isa::Space::shared || !std::has_single_bit(access.bytes)) return {};
  const std::array by_kind = {emulator::sharing_of_loads(device), emulator::Sharing::broadcast,
                              emulator::Sharing::none};
  return emulator::count_passes(access.addresses, access.lanes, access.bytes,
                                by_kind.at(static_cast<std::size_t>(access.kind)), device.hardware->caches.bank_bytes);
}

/// Addresses are too large for the page's numbers, and mean little to a reader. So they count from the start of the
/// lowest one's buffer, which lies on a multiple of 256, or else from such a multiple. Shared ones are as they are.
Json describe_access(const debugger::Access& access, const std::vector<Symbol>& symbols,
                     const isa::DeviceProfile& device) {
  std::uint64_t lowest = ~std::uint64_t{0};
  for (const unsigned lane : emulator::EachLane(access.lanes)) lowest = std::min(lowest, access.addresses[lane]);
  const Symbol* symbol = symbol_at(symbols, access.space, lowest);
  const std::uint64_t start = symbol != nullptr ? symbol->range.address : lowest;
  const std::uint64_t base = access.space == isa::Space::shared ? 0 : start & ~std::uint64_t{255};
  const emulator::Passes passes = count_passes(access, device);
  return Json::object(
      {{"kind", access_names.at(static_cast<std::size_t>(access.kind))},
       {"space", isa::name_of(access.space)},
       {"lanes", access.lanes},
       {"bytes", access.bytes},
       {"symbol", symbol != nullptr ? symbol->name : fmt::format("{:#x}", start)},
       {"bankBytes", device.hardware->caches.bank_bytes},
       {"passes", passes.taken},
       {"leastPasses", passes.fewest},
       {"symbolOffset", start - base},
       {"offsets", Json::array(access.addresses, [&](std::uint64_t address) { return address - base; })}});
}

Json describe_instruction(const Scene& scene, const Event& event) {
  Session& session = scene.session;
  const std::vector<Symbol> symbols = session.symbols();
  const isa::Instruction& instruction = *event.site.instruction;
  const std::vector<Register> registers = session.registers(event.warp, emulator::first_lane(event.lanes));
  std::vector<std::uint32_t> sources;
  for (const isa::Operand& operand : instruction.operands) gather_sources(operand, sources);
  if (instruction.guard && std::ranges::count(sources, instruction.guard->predicate) == 0) {
    sources.push_back(instruction.guard->predicate);
  }
  std::erase_if(sources, [&](std::uint32_t index) { return !is_worth_listing(registers.at(index)); });
  const debugger::Details details = session.details(event.moment);
  const bool has_access = details.accesses.size() == 1 && details.accesses.front().lanes != 0 &&
                          details.accesses.front().bytes <= widest_access;
  const bool shuffles_register = details.shuffle_sources && instruction.operands[1].kind == isa::Operand::Kind::reg;
  const auto source = [&](std::uint32_t index) { return describe_register(registers.at(index), symbols); };
  return Json::object(
      {{"sources", Json::array(sources, source)},
       {"access", has_access ? describe_access(details.accesses.front(), symbols, scene.device) : Json()},
       {"shuffle", details.shuffle_sources ? Json::array(*details.shuffle_sources) : Json()},
       {"shuffled", shuffles_register ? source(instruction.operands[1].index) : Json()}});
}

/// Those that have a value somewhere. Beyond the limit, only what has just changed.
Json describe_registers(const std::vector<Register>& registers, const std::vector<Symbol>& symbols) {
  Json shown = Json::array();
  std::size_t count = 0;
  for (const Register& reg : registers) {
    if (is_worth_listing(reg) && (++count <= most_registers || reg.changed != 0))
      shown.push(describe_register(reg, symbols));
  }
  return Json::object({{"shown", shown}, {"count", count}});
}

}  // namespace

Json describe_id(const debugger::WarpId& warp) {
  return Json::object(
      {{"grid", warp.grid}, {"x", warp.block[0]}, {"y", warp.block[1]}, {"z", warp.block[2]}, {"warp", warp.warp}});
}

Json describe_warp(const Scene& scene, std::string_view panel) {
  Session& session = scene.session;
  if (!session.focus()) return {};
  const WarpState warp = session.warp(*session.focus());
  const std::vector<Event> events =
      session.history(warp.id, session.now(), instructions_each_way, instructions_each_way);
  const auto next = std::ranges::lower_bound(events, session.now(), {}, &Event::moment);
  const std::vector<Row> rows = rows_of(events);
  const auto row = std::ranges::lower_bound(rows, session.now(), {}, [](Row one) { return one.back().moment; });
  const auto current = static_cast<std::size_t>(row - rows.begin());

  Json view = describe_state(scene, warp);
  view.add("rows", describe_rows(scene, rows, current, warp.live));
  view.add("current", current);
  LaneMask staying = warp.live;
  for (const Event& event : std::span(next, events.end())) staying &= ~leaving(event);
  view.add("exits", staying == 0);
  view.add("hasEarlier", next - events.begin() == instructions_each_way);
  view.add("hasLater", events.end() - next == instructions_each_way);
  if (panel == "instruction" && row != rows.end()) view.add("instruction", describe_instruction(scene, row->back()));
  if (panel == "registers" && !events.empty()) {
    // A call that has just returned has taken its registers with it, so the lanes that run next decide.
    const unsigned lane = emulator::first_lane((next != events.end() ? *next : events.back()).lanes);
    view.add("registers", describe_registers(session.registers(warp.id, lane), session.symbols()));
  }
  if (panel == "instruction" || panel == "warps") {
    std::vector<WarpState> block = session.warps();
    std::erase_if(block, [&](const WarpState& other) {
      return other.id.grid != warp.id.grid || other.id.block != warp.id.block;
    });
    view.add("block", Json::array(block, [&](const WarpState& one) { return describe_state(scene, one); }));
  }
  return view;
}

}  // namespace warpemu::playground
