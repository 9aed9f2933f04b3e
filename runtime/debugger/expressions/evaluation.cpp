#include "runtime/debugger/expressions/evaluation.hpp"

#include <algorithm>
#include <array>

#include "emulator/facts.hpp"
#include "emulator/lanes.hpp"
#include "emulator/memory/address_map.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/arrays/element.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/debugger/engine/inspection.hpp"
#include "runtime/debugger/expressions/arithmetic.hpp"

namespace warpemu::debugger {
namespace {

using emulator::EachLane;
using emulator::lane_bit;
using internal::counted;
using internal::quote;
using internal::refuse;
using isa::Space;
using isa::Type;
using Kind = Expression::Kind;

/// In the order of `special_names`.
std::uint64_t special_value(std::size_t index, const WarpImage& warp, unsigned lane) {
  const Work& grid = warp.block->grid->work;
  const std::array extents = {emulator::point_at(warp.id.warp * warp_size + lane, grid.block), grid.block,
                              warp.id.block, grid.grid};
  const std::array<std::uint64_t, 3> scalars = {lane, warp.id.warp, grid.id};
  return index / 3 < extents.size() ? extents[index / 3][index % 3] : scalars[index % 3];
}

Register uniform(Type type, std::uint64_t bits, LaneMask lanes) {
  Register result{.type = type, .written = lanes};
  result.values.fill(bits);
  return result;
}

/// A variable of C++ answers to its own name too.
bool has_cpp_name(const std::string& mangled, std::string_view name) {
  return internal::answers_to(internal::cpp_signature(mangled), name);
}

/// `tile.f32` is `tile`, with elements of that type.
std::pair<std::string_view, std::optional<Type>> split_view(std::string_view name) {
  const cli::Cut parts = cli::cut(name, '.');
  const std::optional<Type> type = cli::find_element_type(parts.tail);
  return {type ? parts.head : name, type};
}

std::uint64_t count_of(const Symbol& symbol) { return symbol.range.bytes / isa::bytes_of(symbol.type); }

}  // namespace

std::vector<std::uint32_t> Evaluator::registers_named(const Expression& expression) const {
  std::vector<std::uint32_t> indices;
  if (expression.kind != Kind::name) return indices;
  // A register that a kernel has named after a buffer hides it only while the warp lives.
  if (warp_.places.live == 0 && look_up(expression.name)) return indices;
  const auto [first, end] = call_.layout->by_name.equal_range(expression.name);
  for (auto entry = first; entry != end; ++entry) indices.push_back(entry->second);
  return indices;
}

std::optional<Symbol> Evaluator::look_up(std::string_view name) const {
  const std::vector<Symbol> symbols = symbols_of(cursor_, call_);
  auto found = std::ranges::find(symbols, name, &Symbol::name);
  if (found == symbols.end()) {
    found = std::ranges::find_if(symbols, [&](const Symbol& symbol) { return has_cpp_name(symbol.name, name); });
  }
  return found != symbols.end() ? std::optional(*found) : std::nullopt;
}

Symbol Evaluator::find_symbol(std::string_view spelled) const {
  const auto [name, type] = split_view(spelled);
  if (std::optional<Symbol> symbol = look_up(name)) {
    if (!type) return *symbol;
    symbol->type = *type;
    symbol->shape = {count_of(*symbol)};
    symbol->range.bytes = count_of(*symbol) * isa::bytes_of(*type);
    return *symbol;
  }
  if (call_.layout->by_name.contains(name))
    refuse("{} is a register: for the memory at it, write f32[{}]", quote(name), name);
  std::vector<std::string_view> known;
  for (const isa::Register& reg : call_.function().registers) known.push_back(reg.name);
  const std::vector<Symbol> symbols = symbols_of(cursor_, call_);
  for (const Symbol& symbol : symbols) known.push_back(symbol.name);
  known.insert(known.end(), special_names.begin(), special_names.end());
  internal::refuse_unknown("name", name, known);
}

Register Evaluator::read_name(const Expression& name) const {
  if (const std::vector<std::uint32_t> indices = registers_named(name); !indices.empty()) {
    // Of those that several scopes declare, the last that the code has come to.
    const auto used = std::find_if(indices.rbegin(), indices.rend(), [&](auto i) { return call_.written(i) != 0; });
    return call_.contents(used != indices.rend() ? *used : indices.front());
  }
  if (const auto special = std::ranges::find(special_names, name.name); special != special_names.end()) {
    Register result{.type = Type::s64, .written = warp_.lanes};
    for (const unsigned lane : EachLane(warp_.lanes)) {
      result.values[lane] = special_value(static_cast<std::size_t>(special - special_names.begin()), warp_, lane);
    }
    return result;
  }
  const Symbol symbol = find_symbol(name.name);
  return symbol.shape.empty() ? load(places_of(name)) : uniform(Type::u64, symbol.range.address, warp_.lanes);
}

Register Evaluator::evaluate(const Expression& expression) const {
  switch (expression.kind) {
    case Kind::number: return uniform(expression.type, expression.bits, warp_.lanes);
    case Kind::name: return read_name(expression);
    case Kind::element:
    case Kind::memory: return load(places_of(expression));
    case Kind::address: {
      Register addresses = places_of(expression.operands[0]).addresses;
      addresses.type = Type::u64;
      return addresses;
    }
    case Kind::range:
    case Kind::repeat: refuse("several elements have no one value");
    case Kind::binary: break;
  }
  Register left = evaluate(expression.operands[0]);
  Register right = evaluate(expression.operands[1]);
  if (expression.operands[1].kind == Kind::number) {
    adapt_literal(right, left.type);
  } else if (expression.operands[0].kind == Kind::number) {
    adapt_literal(left, right.type);
  }
  return apply(expression.op, left, right);
}

/// In 64 bits.
Register Evaluator::evaluate_integer(const Expression& expression) const {
  const Register value = evaluate(expression);
  if (isa::is_float(value.type)) refuse("an index, a count or an address must be an integer");
  return apply(Operator::add, value, uniform(Type::s64, 0, warp_.lanes));
}

std::uint64_t Evaluator::integer_in(const Expression& expression, unsigned lane) const {
  const Register value = evaluate_integer(expression);
  if ((value.written & lane_bit(lane)) == 0) refuse("the index or count has no value in lane {}", lane);
  return value.values[lane];
}

Evaluator::Places Evaluator::elements_of(const Expression& element) const {
  const Symbol symbol = find_symbol(element.name);
  const std::vector shape = element.operands.size() == 1 ? std::vector{count_of(symbol)} : symbol.shape;
  if (element.operands.size() != shape.size()) {
    refuse("{} has {}, not {}", quote(symbol.name), counted(symbol.shape.size(), "dimension"), element.operands.size());
  }
  Register addresses = uniform(Type::u64, 0, warp_.lanes);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Register index = evaluate_integer(element.operands[axis]);
    addresses.written &= index.written;
    for (const unsigned lane : EachLane(addresses.written)) {
      addresses.values[lane] = addresses.values[lane] * shape[axis] + index.values[lane];
      if (index.values[lane] < shape[axis]) continue;
      if ((addresses.written &= ~lane_bit(lane)) == 0 && is_strict_) {
        refuse("index {} is beyond the {} of {}", static_cast<std::int64_t>(index.values[lane]),
               counted(shape[axis], "element"), quote(symbol.name));
      }
    }
  }
  for (std::uint64_t& address : addresses.values) address = symbol.range.address + address * isa::bytes_of(symbol.type);
  return {symbol.type, symbol.range.space, std::move(addresses)};
}

Evaluator::Places Evaluator::places_of(const Expression& expression) const {
  if (expression.kind == Kind::element) return elements_of(expression);
  if (expression.kind == Kind::memory)
    return {expression.type, expression.space, evaluate_integer(expression.operands[0])};
  if (expression.kind != Kind::name || std::ranges::count(special_names, expression.name) != 0) {
    refuse("expected a register or some memory, such as %r1, y[3] or shared.f32[%r2]");
  }
  const Symbol symbol = find_symbol(expression.name);
  return {symbol.type, symbol.range.space, uniform(Type::u64, symbol.range.address, warp_.lanes)};
}

Range Evaluator::range_in(const Places& places, unsigned lane) const {
  if ((places.addresses.written & lane_bit(lane)) == 0) refuse("lane {} has no valid index or address there", lane);
  Range range{places.space, places.addresses.values[lane], isa::bytes_of(places.type), warp_.id, lane};
  if (range.space == Space::generic) {
    range.space = Space::global;
    constexpr std::array spaces = {Space::shared, Space::local, Space::param};
    for (std::size_t window = 0; window < spaces.size(); ++window) {
      const std::uint64_t offset = range.address - warp_.block->grid->windows[window];
      if (offset < emulator::window_bytes) range = {spaces[window], offset, range.bytes, warp_.id, lane};
    }
  }
  if (range.space == Space::shared && range.address >= warp_.block->shared_origin)
    range.address -= warp_.block->shared_origin;
  return range;
}

Register Evaluator::load(const Places& places) const {
  Register result{.type = places.type};
  for (const unsigned lane : EachLane(places.addresses.written)) {
    const Range range = range_in(places, lane);
    std::array<std::uint64_t, 2> halves{};
    if (!cursor_.mirror().read(range, cursor_.now(), std::as_writable_bytes(std::span(halves)).first(range.bytes)))
      continue;
    result.values[lane] = halves[0];
    result.upper[lane] = halves[1];
    result.written |= lane_bit(lane);
  }
  if (is_strict_ && result.written == 0 && places.addresses.written != 0) {
    refuse_range(range_in(places, emulator::first_lane(places.addresses.written)));
  }
  return result;
}

std::optional<Symbol> Evaluator::find_array(const Expression& expression, unsigned lane) const {
  if (expression.kind == Kind::repeat) {
    const Places places = places_of(expression.operands[0]);
    const std::uint64_t count = integer_in(expression.operands[1], lane);
    if (count == 0 || count > emulator::window_bytes) refuse("the count after '@' must be from 1 to 2^32");
    Symbol array{.type = places.type, .shape = {count}, .range = range_in(places, lane)};
    array.range.bytes *= count;
    return array;
  }
  const bool is_symbol = expression.kind == Kind::name && registers_named(expression).empty() &&
                         std::ranges::count(special_names, expression.name) == 0;
  if (!is_symbol && expression.kind != Kind::range) return std::nullopt;
  Symbol array = find_symbol(expression.name);
  array.range.lane = lane;
  if (is_symbol) return array.shape.empty() ? std::nullopt : std::optional(array);

  const std::uint64_t first = integer_in(expression.operands[0], lane);
  const std::uint64_t end = expression.operands.size() > 1 ? integer_in(expression.operands[1], lane) : count_of(array);
  if (first >= end || end > count_of(array)) {
    refuse("that is no range of the {} of {}", counted(count_of(array), "element"), quote(array.name));
  }
  array.shape = {end - first};
  array.range.address += first * isa::bytes_of(array.type);
  array.range.bytes = (end - first) * isa::bytes_of(array.type);
  return array;
}

Breakpoint Evaluator::watch_on(const Expression& expression, unsigned lane) const {
  if (std::vector<std::uint32_t> indices = registers_named(expression); !indices.empty()) {
    const auto depth = static_cast<std::uint32_t>(call_.link.depth);
    return {OnRegister{warp_.id, &call_.function(), std::move(indices), isa::all_lanes, depth}};
  }
  const std::optional<Symbol> array = find_array(expression, lane);
  return {OnMemory{array ? array->range : range_in(places_of(expression), lane)}};
}

void check_names(const Expression& expression, std::span<const isa::Function* const> functions, const Cursor& cursor) {
  for (const Expression& operand : expression.operands) check_names(operand, functions, cursor);
  if (expression.kind == Kind::range || expression.kind == Kind::repeat) refuse("several elements have no one value");
  if (expression.kind != Kind::name && expression.kind != Kind::element) return;
  const std::string_view name = split_view(expression.name).first;
  std::vector<std::string_view> known;
  for (const isa::Function* function : functions) {
    for (const isa::Register& reg : function->registers) known.push_back(reg.name);
  }
  for (const Symbol& symbol : cursor.run().symbols()) known.push_back(symbol.name);
  for (const isa::Variable& variable : cursor.recipe().module->variables) {
    if (has_cpp_name(variable.name, name)) return;
    known.push_back(variable.name);
  }
  known.insert(known.end(), special_names.begin(), special_names.end());
  if (std::ranges::count(known, name) == 0) internal::refuse_unknown("name", name, known);
}

}  // namespace warpemu::debugger
