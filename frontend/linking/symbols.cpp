// The rules of linkage, and what makes two declarations of a name agree.
#include "frontend/linking/symbols.hpp"

#include <cstddef>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "frontend/source/reporter.hpp"

namespace warpemu::frontend {
namespace {

using isa::Linkage;
using Kind = isa::Operand::Kind;

/// What functions and variables have in common.
struct Entity {
  Declared declared;
  const isa::Module* unit;
  std::string_view name;
  Linkage linkage;
  isa::Position position;

  [[nodiscard]] const isa::Function& function() const { return unit->functions[declared.index]; }
  [[nodiscard]] const isa::Variable& variable() const { return unit->variables[declared.index]; }
  [[nodiscard]] std::string place() const { return fmt::format("{}:{}", unit->name, position.line); }
};

Entity entity_of(std::span<const isa::Module> units, Declared declared) {
  const isa::Module& unit = units[declared.unit];
  const auto make = [&](const auto& item) { return Entity{declared, &unit, item.name, item.linkage, item.position}; };
  return declared.is_function ? make(unit.functions[declared.index]) : make(unit.variables[declared.index]);
}

std::vector<Entity> entities_of(std::span<const isa::Module> units) {
  std::vector<Entity> entities;
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    for (std::uint32_t i = 0; i < units[unit].variables.size(); ++i) {
      if (!units[unit].variables[i].owner) entities.push_back(entity_of(units, {unit, i, false}));
    }
    for (std::uint32_t i = 0; i < units[unit].functions.size(); ++i) {
      entities.push_back(entity_of(units, {unit, i, true}));
    }
  }
  return entities;
}

/// Of two declarations the stronger counts, and of equals the first.
std::pair<unsigned, std::uint64_t> strength_of(const Entity& entity) {
  switch (entity.linkage) {
    case Linkage::visible: return {3, 0};
    case Linkage::common: return {2, entity.variable().size};
    case Linkage::weak: return {1, 0};
    // Dynamic shared memory must suit every unit that names it.
    default: return {0, entity.declared.is_function ? 0 : entity.variable().alignment};
  }
}

std::string kind_text(const Entity& entity) {
  if (entity.declared.is_function) return entity.function().is_kernel ? "an .entry" : "a .func";
  const isa::Variable& variable = entity.variable();
  if (kind_of(variable.type) == isa::TypeKind::opaque) return fmt::format("a .{}", name_of(variable.type));
  return fmt::format("a .{} variable", variable.managed ? "managed" : name_of(variable.space));
}

/// How a parameter is passed. Compilers differ on whether 32 bits are `.b32`, `.u32` or `.f32`, so that is left out.
std::string passing_text(const Entity& function, const isa::Operand& parameter) {
  if (parameter.kind == Kind::vector) {
    return fmt::format("a vector of {} x {}", parameter.elements.size(), passing_text(function, parameter.elements[0]));
  }
  if (parameter.kind == Kind::reg) {
    const isa::Type type = function.function().registers[parameter.index].type;
    return type == isa::Type::pred ? "a predicate" : fmt::format("{} bits", bits_of(type));
  }
  const isa::Variable& variable = function.unit->variables[parameter.index];
  if (!variable.dimensions.empty()) return fmt::format("{} bytes with .align {}", variable.size, variable.alignment);
  const bool is_padded = function.function().is_kernel && variable.alignment > variable.size;
  return fmt::format("{} bits{}", 8 * variable.size,
                     is_padded ? fmt::format(" with .align {}", variable.alignment) : "");
}

/// "ASPECT HERE here, but THERE in PLACE", or nothing when they are the same.
std::string contrast(std::string_view aspect, const std::string& here, const std::string& there, const Entity& other) {
  return here == there ? "" : fmt::format("{} {} here, but {} in {}", aspect, here, there, other.place());
}

std::string compare_lists(const Entity& a, const Entity& b, std::vector<isa::Operand> isa::Function::* list,
                          std::string_view noun) {
  const std::vector<isa::Operand>& here = a.function().*list;
  const std::vector<isa::Operand>& there = b.function().*list;
  const auto counted = [&](std::size_t count) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); };
  std::string difference = contrast(fmt::format("'{}' has", a.name), counted(here.size()), counted(there.size()), b);
  for (std::size_t i = 0; difference.empty() && i < here.size(); ++i) {
    difference = contrast(fmt::format("{} {} of '{}' is", noun, i + 1, a.name), passing_text(a, here[i]),
                          passing_text(b, there[i]), b);
  }
  return difference;
}

std::string compare_sizes(const Entity& entity, const Entity& winner) {
  const std::uint64_t here = entity.variable().size;
  const std::uint64_t there = winner.variable().size;
  if (here == 0 || there == 0 || (entity.linkage == Linkage::common && here < there)) return {};
  return contrast(fmt::format("'{}' has", entity.name), fmt::format("{} bytes", here), fmt::format("{} bytes", there),
                  winner);
}

/// Why a declaration cannot give way to the winner, or nothing.
std::string find_conflict(const Entity& entity, const Entity& winner) {
  if (entity.linkage == Linkage::visible) {
    return fmt::format("'{}' is already defined in {}", entity.name, winner.place());
  }
  std::string conflict = contrast(fmt::format("'{}' is", entity.name), kind_text(entity), kind_text(winner), winner);
  if (!conflict.empty()) return conflict;
  if (!entity.declared.is_function) return compare_sizes(entity, winner);
  conflict = compare_lists(entity, winner, &isa::Function::parameters, "parameter");
  return conflict.empty() ? compare_lists(entity, winner, &isa::Function::results, "result") : conflict;
}

Diagnostic diagnostic_at(const Entity& entity, Diagnostic::Severity severity, std::string message,
                         std::string suggestion) {
  return {severity, entity.unit->name, entity.position, std::move(message), std::move(suggestion)};
}

/// A definition without `.visible` is an easy slip, and would otherwise show only when a kernel needs the name.
bool hides_from(const Entity& private_entity, const Entity& wanted) {
  const bool is_dynamic_shared = !wanted.declared.is_function && wanted.variable().space == isa::Space::shared;
  return wanted.linkage == Linkage::external && !is_dynamic_shared && kind_text(private_entity) == kind_text(wanted);
}

}  // namespace

SharedSymbols resolve_symbols(std::span<const isa::Module> units, std::vector<Diagnostic>& diagnostics) {
  const std::vector<Entity> entities = entities_of(units);
  SharedSymbols symbols;
  for (const Entity& entity : entities) {
    if (entity.linkage == Linkage::internal) continue;
    Declared& winner = symbols.try_emplace(entity.name, entity.declared).first->second;
    if (strength_of(entity) > strength_of(entity_of(units, winner))) winner = entity.declared;
  }

  std::size_t errors = 0;
  std::size_t warnings = 0;
  for (const Entity& entity : entities) {
    const auto found = symbols.find(entity.name);
    if (found == symbols.end() || found->second == entity.declared) continue;
    const Entity winner = entity_of(units, found->second);
    if (entity.linkage == Linkage::internal) {
      if (!hides_from(entity, winner) || ++warnings > Reporter::limit) continue;
      diagnostics.push_back(diagnostic_at(
          entity, Diagnostic::Severity::warning,
          fmt::format("'{}' is private, so the .extern in {} does not find it", entity.name, winner.place()),
          "declare it .visible"));
    } else if (std::string conflict = find_conflict(entity, winner); !conflict.empty() && ++errors <= Reporter::limit) {
      diagnostics.push_back(diagnostic_at(
          entity, Diagnostic::Severity::error, std::move(conflict),
          entity.linkage == Linkage::visible ? "declare one of them .extern or .weak, or leave out '.visible'" : ""));
    }
  }
  return symbols;
}

}  // namespace warpemu::frontend
