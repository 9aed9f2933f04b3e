// Moves what the units declare into one module, and renumbers every reference to it.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "frontend/linking/symbols.hpp"
#include "frontend/resolution/memory_sizes.hpp"

namespace warpemu::frontend {
namespace {

using isa::Linkage;
using Kind = isa::Operand::Kind;

constexpr std::uint32_t unplaced = std::numeric_limits<std::uint32_t>::max();

/// The numbers that a unit's functions, variables and source files have in the linked module.
struct Numbering {
  std::vector<std::uint32_t> functions;
  std::vector<std::uint32_t> variables;
  std::unordered_map<std::uint32_t, std::uint32_t> files;

  void apply(std::span<isa::Operand> operands) const {
    for (isa::Operand& operand : operands) {
      if (operand.kind == Kind::function) operand.index = functions[operand.index];
      if (operand.kind == Kind::variable) operand.index = variables[operand.index];
      apply(operand.elements);
    }
  }

  void apply(isa::Variable& variable) const {
    if (variable.owner) variable.owner = functions[*variable.owner];
    for (isa::Relocation& relocation : variable.relocations) apply({&relocation.target, 1});
  }

  void apply(isa::Function& function) const {
    if (function.alias_of) function.alias_of = functions[*function.alias_of];
    apply(function.results);
    apply(function.parameters);
    for (isa::TargetList& list : function.target_lists) apply(list.targets);
    for (isa::Instruction& instruction : function.body) {
      apply(instruction.operands);
      apply(instruction.source);
    }
    for (isa::SourceLine& call : function.inlined_calls) apply(call);
  }

  void apply(isa::SourceLine& source) const {
    const auto file = files.find(source.file);
    if (file == files.end()) {
      source = {};
    } else {
      source.file = file->second;
    }
  }
};

/// A header under which all that either allows is allowed.
void widen(isa::Header& header, const isa::Header& other) {
  header.version = std::max(header.version, other.version);
  header.architecture = std::max(header.architecture, other.architecture);
  header.variant = std::max(header.variant, other.variant);
  header.debug = header.debug || other.debug;
  header.independent_texture_mode = header.independent_texture_mode || other.independent_texture_mode;
  header.map_f64_to_f32 = header.map_f64_to_f32 && other.map_f64_to_f32;
}

/// Names that units share stay, and so does the first use of any other.
void rename_private_names(isa::Module& module) {
  std::unordered_set<std::string> taken;
  std::vector<std::string*> private_names;
  const auto note = [&](auto& item) {
    if (item.linkage == Linkage::internal) {
      private_names.push_back(&item.name);
    } else {
      taken.insert(item.name);
    }
  };
  std::ranges::for_each(module.functions, note);
  for (isa::Variable& variable : module.variables) {
    if (!variable.owner) note(variable);
  }
  std::erase_if(private_names, [&](const std::string* name) { return taken.insert(*name).second; });

  std::size_t suffix = 0;
  for (std::string* name : private_names) {
    const std::string stem = *name;
    while (!taken.insert(*name).second) *name = fmt::format("{}${}", stem, ++suffix);
  }
}

class Merger {
 public:
  Merger(std::span<isa::Module> units, const SharedSymbols& symbols) : units_(units), symbols_(symbols) {
    for (const isa::Module& unit : units) {
      numberings_.push_back(
          {std::vector(unit.functions.size(), unplaced), std::vector(unit.variables.size(), unplaced)});
    }
    module_.name = units.front().name;
    module_.header = units.front().header;
    for (std::uint32_t unit = 0; unit < units.size(); ++unit) number(unit);
  }

  /// Empties the units.
  isa::Module merge() {
    for (const Declared& origin : function_origins_) {
      module_.functions.push_back(std::move(units_[origin.unit].functions[origin.index]));
      numberings_[origin.unit].apply(module_.functions.back());
    }
    for (const Declared& origin : variable_origins_) {
      module_.variables.push_back(std::move(units_[origin.unit].variables[origin.index]));
      numberings_[origin.unit].apply(module_.variables.back());
    }
    rename_private_names(module_);
    return std::move(module_);
  }

  [[nodiscard]] const std::string& unit_of_variable(std::uint32_t index) const {
    return units_[variable_origins_[index].unit].name;
  }

 private:
  void number(std::uint32_t index) {
    const isa::Module& unit = units_[index];
    Numbering& numbering = numberings_[index];
    widen(module_.header, unit.header);
    for (std::uint32_t i = 0; i < unit.functions.size(); ++i) {
      numbering.functions[i] = place(winner_over({index, i, true}, unit.functions[i]));
    }
    for (std::uint32_t i = 0; i < unit.variables.size(); ++i) {
      // A function that gave way takes its parameters and local variables with it.
      const auto owner = unit.variables[i].owner;
      if (owner && function_origins_[numbering.functions[*owner]].unit != index) continue;
      numbering.variables[i] = place(winner_over({index, i, false}, unit.variables[i]));
    }
    for (const auto& [key, path] : unit.source_files) {
      const auto [file, is_new] = files_.try_emplace(path, files_.size() + 1);
      if (is_new) module_.source_files[file->second] = path;
      numbering.files[key] = file->second;
    }
  }

  [[nodiscard]] Declared winner_over(Declared declared, const auto& item) const {
    return item.linkage == Linkage::internal ? declared : symbols_.at(item.name);
  }

  /// A definition takes the place of its first mention, so that it precedes the private variables that point to it.
  std::uint32_t place(Declared declared) {
    Numbering& numbering = numberings_[declared.unit];
    std::uint32_t& number = (declared.is_function ? numbering.functions : numbering.variables)[declared.index];
    if (number == unplaced) {
      std::vector<Declared>& origins = declared.is_function ? function_origins_ : variable_origins_;
      number = static_cast<std::uint32_t>(origins.size());
      origins.push_back(declared);
    }
    return number;
  }

  std::span<isa::Module> units_;
  const SharedSymbols& symbols_;
  std::vector<Numbering> numberings_;
  /// Where each of the linked module's functions and variables comes from.
  std::vector<Declared> function_origins_;
  std::vector<Declared> variable_origins_;
  std::unordered_map<std::string_view, std::uint32_t> files_;
  isa::Module module_;
};

bool has_errors(const LoadResult& result) {
  return std::ranges::count(result.diagnostics, Diagnostic::Severity::error, &Diagnostic::severity) > 0;
}

}  // namespace

LoadResult link_modules(std::vector<isa::Module> units, const isa::DeviceProfile& device) {
  if (units.empty()) throw std::invalid_argument("there is no module to link");
  if (units.size() == 1) return {std::move(units.front())};

  LoadResult result;
  const SharedSymbols symbols = resolve_symbols(units, result.diagnostics);
  if (has_errors(result)) return result;

  Merger merger(units, symbols);
  isa::Module module = merger.merge();
  for (Excess& excess : find_memory_excesses(module, device)) {
    result.diagnostics.push_back({.file = merger.unit_of_variable(excess.variable),
                                  .position = module.variables[excess.variable].position,
                                  .message = std::move(excess.message),
                                  .suggestion = std::move(excess.suggestion)});
  }
  if (!has_errors(result)) result.module = std::move(module);
  return result;
}

}  // namespace warpemu::frontend
