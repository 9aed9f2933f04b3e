// Writes a module as PTX: the header, declarations of functions, the variables, then the bodies.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "frontend/printing/text.hpp"
#include "frontend/resolution/scopes.hpp"
#include "isa/reference.hpp"
#include "isa/special.hpp"

namespace warpemu::frontend {
namespace {

using isa::Function;
using isa::Operand;
using isa::Variable;
using Kind = Operand::Kind;
using Names = std::unordered_set<std::string>;

/// Gives what a function declares names that clash neither with each other nor with the module's.
class Renamer {
 public:
  explicit Renamer(const Names& module_names) : module_names_(module_names) {}

  void claim(std::string& name) {
    const std::size_t length = name.size();
    while (module_names_.contains(name) || isa::special_named(name) || !taken_.insert(name).second) {
      name.replace(length, std::string::npos, fmt::format("${}", ++clashes_));
    }
  }

  void claim_registers(std::span<isa::Register> registers) {
    while (!registers.empty()) {
      Variable declared = first_declared(registers);
      claim(declared.name);
      name_registers(registers.first(declared.vector), declared.name);
      registers = registers.subspan(declared.vector);
    }
  }

 private:
  const Names& module_names_;
  Names taken_;
  std::size_t clashes_ = 0;
};

std::string header_text(const isa::Header& header) {
  std::string text = fmt::format(".version {}\n.target {}", isa::version_name(header.version),
                                 isa::target_name(header.architecture, header.variant));
  if (header.independent_texture_mode) text += ", texmode_independent";
  if (header.map_f64_to_f32) text += ", map_f64_to_f32";
  if (header.debug) text += ", debug";
  return text + (header.version >= 23 ? fmt::format("\n.address_size {}\n", header.address_size) : "\n");
}

std::string tuning_text(const isa::Tuning& tuning) {
  std::string text;
  const auto add_extent = [&](std::string_view name, const std::optional<isa::Extent>& extent) {
    if (extent) text += fmt::format("{} {}, {}, {}\n", name, (*extent)[0], (*extent)[1], (*extent)[2]);
  };
  const auto add_value = [&](std::string_view name, std::optional<std::uint32_t> value) {
    if (value) text += fmt::format("{} {}\n", name, *value);
  };
  add_extent(".maxntid", tuning.max_threads);
  add_extent(".reqntid", tuning.required_threads);
  add_extent(".reqnctapercluster", tuning.required_cluster);
  add_value(".maxnreg", tuning.max_registers);
  add_value(".minnctapersm", tuning.min_blocks_per_multiprocessor);
  add_value(".maxclusterrank", tuning.max_cluster_rank);
  if (tuning.explicit_cluster) text += ".explicitcluster\n";
  if (tuning.blocks_are_clusters) text += ".blocksareclusters\n";
  return text;
}

std::string signature_text(const isa::Prototype& signature, std::string_view name) {
  const std::string results = join(signature.results, ", ", declaration_text);
  return fmt::format("{}{}({})", results.empty() ? "" : "(" + results + ") ", name,
                     join(signature.parameters, ", ", declaration_text));
}

void mark_functions(std::span<const Operand> operands, std::vector<bool>& marks) {
  for (const Operand& operand : operands) {
    if (operand.kind == Kind::function) marks[operand.index] = true;
    mark_functions(operand.elements, marks);
  }
}

class ModulePrinter {
 public:
  explicit ModulePrinter(isa::Module module) : module_(std::move(module)), owned_(module_.functions.size()) {
    for (std::uint32_t i = 0; i < module_.variables.size(); ++i) {
      const auto owner = module_.variables[i].owner;
      (owner ? owned_[*owner] : unowned_).push_back(i);
    }
    make_names_unique();
  }

  std::string print() && {
    text_ = header_text(module_.header) + '\n';
    print_declarations();
    print_module_variables();
    for (std::size_t i = 0; i < module_.functions.size(); ++i) print_definition(module_.functions[i], owned_[i]);
    for (const auto& [index, path] : module_.source_files) text_ += fmt::format(".file {} \"{}\"\n", index, path);
    // A module keeps no debugging data, but `debug` needs the sections.
    if (module_.header.debug) text_ += ".section .debug_abbrev {}\n.section .debug_info {}\n";
    return std::move(text_);
  }

 private:
  void make_names_unique() {
    Names module_names;
    for (const Function& function : module_.functions) module_names.insert(function.name);
    for (const std::uint32_t index : unowned_) module_names.insert(module_.variables[index].name);
    for (std::size_t i = 0; i < module_.functions.size(); ++i) {
      Function& function = module_.functions[i];
      Renamer renamer(module_names);
      for (const std::uint32_t index : owned_[i]) renamer.claim(module_.variables[index].name);
      renamer.claim_registers(function.registers);
      for (isa::Label& label : function.labels) renamer.claim(label.name);
      for (isa::TargetList& list : function.target_lists) renamer.claim(list.name);
      for (isa::Prototype& prototype : function.prototypes) renamer.claim(prototype.name);
    }
  }

  /// Until PTX 1.4, a kernel's body declares its parameters.
  [[nodiscard]] bool lists_parameters(const Function& function) const {
    return !function.is_kernel || module_.header.version >= 14;
  }

  [[nodiscard]] isa::Prototype signature_of(const Function& function) const {
    const auto declared = [&](const Operand& parameter) {
      if (parameter.kind == Kind::variable) return module_.variables[parameter.index];
      const Operand& first = parameter.kind == Kind::vector ? parameter.elements.front() : parameter;
      return first_declared(std::span(function.registers).subspan(first.index));
    };
    isa::Prototype signature;
    if (!lists_parameters(function)) return signature;
    std::ranges::transform(function.results, std::back_inserter(signature.results), declared);
    std::ranges::transform(function.parameters, std::back_inserter(signature.parameters), declared);
    return signature;
  }

  [[nodiscard]] std::string head_text(const Function& function) const {
    return fmt::format(
        "{}{} {}{}", linkage_text(function.linkage), function.is_kernel ? ".entry" : ".func",
        lists_parameters(function) ? signature_text(signature_of(function), function.name) : function.name,
        function.tuning.no_return ? " .noreturn" : "");
  }

  /// Of the functions that have no body, or that are named before it.
  void print_declarations() {
    std::vector<bool> is_named_early(module_.functions.size());
    for (const Variable& variable : module_.variables) {
      for (const isa::Relocation& relocation : variable.relocations)
        mark_functions({&relocation.target, 1}, is_named_early);
    }
    for (std::uint32_t i = 0; i < module_.functions.size(); ++i) {
      const Function& function = module_.functions[i];
      if (is_named_early[i] || !function.is_defined) text_ += head_text(function) + ";\n";
      for (const isa::Instruction& instruction : function.body) mark_functions(instruction.operands, is_named_early);
      for (const isa::TargetList& list : function.target_lists) mark_functions(list.targets, is_named_early);
      if (function.alias_of) is_named_early[*function.alias_of] = true;
    }
  }

  [[nodiscard]] std::string definition_text(const Variable& variable) const {
    if (variable.type == isa::Type::texref && module_.header.version < 15) {
      return fmt::format("{}.tex .u64 {};\n", linkage_text(variable.linkage), variable.name);
    }
    return fmt::format("{}{}{};\n", linkage_text(variable.linkage), declaration_text(variable),
                       initializer_text(module_, variable));
  }

  /// A variable that starts with the address of a later one is announced in its place, and defined after the rest.
  void print_module_variables() {
    std::string postponed;
    for (const std::uint32_t index : unowned_) {
      const Variable& variable = module_.variables[index];
      const bool looks_ahead = std::ranges::any_of(variable.relocations, [&](const isa::Relocation& relocation) {
        return relocation.target.kind == Kind::variable && relocation.target.index >= index;
      });
      if (looks_ahead) text_ += fmt::format(".extern {};\n", declaration_text(variable));
      (looks_ahead ? postponed : text_) += definition_text(variable);
    }
    text_ += postponed;
  }

  void print_definition(const Function& function, std::span<const std::uint32_t> variables) {
    if (function.alias_of) {
      text_ += fmt::format("\n.alias {}, {};\n", function.name, module_.functions[*function.alias_of].name);
    } else if (function.is_defined) {
      text_ += fmt::format("\n{}\n{}{{\n", head_text(function), tuning_text(function.tuning));
      print_locals(function, variables);
      print_call_and_branch_targets(function);
      print_body(function);
      text_ += "}\n";
    }
  }

  void print_locals(const Function& function, std::span<const std::uint32_t> variables) {
    const isa::Prototype signature = signature_of(function);
    Names parameters;
    for (const Variable& result : signature.results) parameters.insert(result.name);
    for (const Variable& parameter : signature.parameters) parameters.insert(parameter.name);
    const auto declare = [&](const Variable& variable) {
      if (!parameters.contains(variable.name)) text_ += "    " + definition_text(variable);
    };
    for (std::span registers(function.registers); !registers.empty();) {
      const Variable declared = first_declared(registers);
      declare(declared);
      registers = registers.subspan(declared.vector);
    }
    for (const std::uint32_t index : variables) declare(module_.variables[index]);
  }

  void print_call_and_branch_targets(const Function& function) {
    for (const isa::Prototype& prototype : function.prototypes) {
      text_ += fmt::format("    {}: .callprototype {};\n", prototype.name, signature_text(prototype, "_ "));
    }
    const auto target_text = [&](const Operand& target) { return print_operand(module_, function, target); };
    for (const isa::TargetList& list : function.target_lists) {
      text_ += fmt::format("    {}: .{}targets {};\n", list.name,
                           list.targets.front().kind == Kind::label ? "branch" : "call",
                           join(list.targets, ", ", target_text));
    }
  }

  void print_body(const Function& function) {
    auto label = function.labels.begin();
    const auto print_labels_before = [&](std::size_t index) {
      for (; label != function.labels.end() && label->instruction == index; ++label) text_ += label->name + ":\n";
    };
    isa::SourceLine last;
    for (std::size_t i = 0; i < function.body.size(); ++i) {
      print_labels_before(i);
      const isa::SourceLine& source = function.body[i].source;
      if (std::tie(source.file, source.line, source.column) != std::tie(last.file, last.line, last.column)) {
        text_ += fmt::format("    .loc {} {} {}\n", source.file, source.line, source.column);
        last = source;
      }
      text_ += fmt::format("    {};\n", print_instruction(module_, function, function.body[i]));
    }
    print_labels_before(function.body.size());
  }

  isa::Module module_;
  /// The variables of each function, and those at module scope.
  std::vector<std::vector<std::uint32_t>> owned_;
  std::vector<std::uint32_t> unowned_;
  std::string text_;
};

}  // namespace

std::string print_module(const isa::Module& module) { return ModulePrinter(module).print(); }

}  // namespace warpemu::frontend
