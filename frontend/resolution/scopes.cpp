// Declares and finds names, among them the members of ranges such as `%r<100>`.
#include "frontend/resolution/scopes.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "frontend/source/reporter.hpp"
#include "frontend/syntax/tokens.hpp"
#include "isa/special.hpp"

namespace warpemu::frontend {

using Kind = isa::Operand::Kind;

std::optional<NumberedName> split_number(Text name) {
  const char* digits = name.end();
  while (digits != name.begin() && syntax::is_digit(digits[-1])) --digits;
  NumberedName split{Text(name.begin(), digits)};
  if (std::from_chars(digits, name.end(), split.number).ec != std::errc{}) return std::nullopt;
  return split;
}

isa::Operand operand_for(const Symbol& symbol, isa::Type type) {
  if (symbol.components == 1) return {.kind = symbol.kind, .type = type, .index = symbol.index};
  isa::Operand vector{.kind = Kind::vector};
  for (std::uint32_t i = 0; i < symbol.components; ++i) {
    vector.elements.push_back({.kind = Kind::reg, .type = type, .index = symbol.index + i});
  }
  return vector;
}

void name_registers(std::span<isa::Register> components, Text name) {
  for (std::size_t i = 0; i < components.size(); ++i) {
    components[i].name = components.size() == 1 ? std::string(name) : fmt::format("{}.{}", name, Text("xyzw")[i]);
  }
}

Symbol add_to_module(isa::Module& module, isa::Variable variable, Text declared_at) {
  if (variable.space != isa::Space::reg) {
    module.variables.push_back(std::move(variable));
    return {Kind::variable, static_cast<std::uint32_t>(module.variables.size() - 1), 1, declared_at};
  }
  std::vector<isa::Register>& registers = module.functions[variable.owner.value()].registers;
  const Symbol symbol{Kind::reg, static_cast<std::uint32_t>(registers.size()), variable.vector, declared_at};
  registers.resize(registers.size() + variable.vector, {.type = variable.type});
  name_registers(std::span(registers).last(variable.vector), variable.name);
  return symbol;
}

void add_parameters(isa::Module& module, std::uint32_t owner, const isa::Prototype& signature) {
  const auto add = [&](isa::Variable variable) {
    variable.owner = owner;
    const isa::Type type = variable.type;
    return operand_for(add_to_module(module, std::move(variable), {}), type);
  };
  std::ranges::transform(signature.results, std::back_inserter(module.functions[owner].results), add);
  std::ranges::transform(signature.parameters, std::back_inserter(module.functions[owner].parameters), add);
}

void Scopes::declare_in(Scope& scope, const Symbol& symbol) {
  const Text name = symbol.declared_at;
  if (const auto earlier = find_in(scope, name)) refuse_duplicate(name, earlier->declared_at);
  if (&scope == &scopes_.front() && isa::special_named(name)) {
    refuse(name, fmt::format("'{}' is the name of a special register", name));
  }
  scope.names.emplace(name, symbol);
  if (const auto split = split_number(name)) {
    Text& lowest = scope.lowest_numbered.try_emplace(split->prefix, name).first->second;
    if (split->number < split_number(lowest).value().number) lowest = name;
  }
}

void Scopes::declare_range(Text prefix, std::uint32_t count, isa::Variable pattern) {
  Scope& scope = scopes_.back();
  if (const auto earlier = scope.ranges.find(prefix); earlier != scope.ranges.end()) {
    refuse_duplicate(prefix, earlier->second.prefix);
  }
  const auto single = scope.lowest_numbered.find(prefix);
  if (single != scope.lowest_numbered.end() && split_number(single->second).value().number < count) {
    refuse_duplicate(prefix, single->second);
  }
  scope.ranges.emplace(prefix, Range{prefix, count, std::move(pattern)});
}

std::optional<Symbol> Scopes::find(Text name) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (const auto symbol = find_in(scope, name)) return symbol;
  }
  return std::nullopt;
}

std::optional<Symbol> Scopes::find_in(Scope& scope, Text name) {
  if (const auto single = scope.names.find(name); single != scope.names.end()) return single->second;
  const auto split = scope.ranges.empty() ? std::nullopt : split_number(name);
  if (!split) return std::nullopt;
  const auto found = scope.ranges.find(split->prefix);
  if (found == scope.ranges.end() || split->number >= found->second.count) return std::nullopt;

  Range& range = found->second;
  const auto [member, is_new] = range.members.try_emplace(split->number);
  if (is_new) {
    isa::Variable variable = range.pattern;
    variable.name += std::to_string(split->number);
    member->second = add_to_module(module_, std::move(variable), range.prefix);
  }
  return member->second;
}

std::string Scopes::suggest(Text name) const {
  const auto split = split_number(name);
  const Text digits = split ? name.substr(split->prefix.size()) : "0";
  std::vector<Text> candidates;
  std::vector<std::string> members;
  for (const Scope& scope : std::views::reverse(scopes_)) {
    for (const auto& [prefix, range] : scope.ranges) {
      if (range.count > 0 && prefix == (split ? split->prefix : name)) {
        return fmt::format("'{0}<{1}>' declares {0}0 to {0}{2}", prefix, range.count, range.count - 1);
      }
      if (split && split->number < range.count) members.push_back(fmt::format("{}{}", prefix, digits));
    }
    for (const auto& entry : scope.names) candidates.push_back(entry.first);
  }
  candidates.insert(candidates.end(), members.begin(), members.end());
  std::ranges::sort(candidates);
  for (const isa::SpecialFacts& special : isa::special_registers()) {
    if (special.count == 1) candidates.push_back(special.name);
  }
  return did_you_mean(name, candidates);
}

void Scopes::refuse_duplicate(Text name, Text earlier) const {
  refuse(name, fmt::format("'{}' is already defined", name),
         fmt::format("the earlier definition is on line {}", source_.position_of(earlier).line));
}

}  // namespace warpemu::frontend
