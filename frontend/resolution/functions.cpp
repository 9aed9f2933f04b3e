// Keeps one entry for each function, however often it is declared, and checks that the declarations agree.
#include "frontend/resolution/functions.hpp"

#include <span>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "frontend/resolution/memory_sizes.hpp"
#include "frontend/resolution/signature.hpp"
#include "frontend/resolution/variables.hpp"

namespace warpemu::frontend {
namespace {

using isa::Linkage;
using Kind = isa::Operand::Kind;

Text name_of(const syntax::Declaration& parameter) { return parameter.declarators.front().name; }

void check_distinct_names(const ModuleContext& context, const syntax::Function& function) {
  std::unordered_set<Text> names;
  for (const auto* list : {&function.results, &function.parameters}) {
    for (const syntax::Declaration& parameter : *list) {
      const auto [earlier, is_new] = names.insert(name_of(parameter));
      if (!is_new) context.scopes.refuse_duplicate(name_of(parameter), *earlier);
    }
  }
}

/// All of a function but its parameters and body.
isa::Function read_head(ModuleContext& context, const syntax::Function& function) {
  isa::Function head{.name = std::string(function.name),
                     .is_kernel = function.kind == ".entry",
                     .linkage = read_linkage(context, function.linkage),
                     .tuning = read_tuning(context, function),
                     .position = context.source.position_of(function.name),
                     .unit = context.source.name()};
  if (head.linkage == Linkage::common) refuse(function.linkage, "'.common' is for .global variables");
  if (head.linkage == Linkage::external && function.has_body) {
    refuse(function.linkage, "an .extern function has no body", "did you mean '.visible'?");
  }
  for (const Text attribute : function.attributes) {
    if (attribute != ".unified") refuse(attribute, fmt::format("'{}' is for .global variables", attribute));
    context.require(attribute, "'.unified'", {80, 90});
  }
  return head;
}

/// Brings parameters into scope under the names that the definition gives them, which may not be the declaration's.
void name_parameters(ModuleContext& context, std::span<const isa::Operand> operands,
                     std::span<const syntax::Declaration> declarations) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Text name = name_of(declarations[i]);
    const auto parts = operands[i].kind == Kind::vector ? std::span(operands[i].elements) : operands.subspan(i, 1);
    const Symbol symbol{parts[0].kind, parts[0].index, static_cast<std::uint8_t>(parts.size()), name};
    if (symbol.kind == Kind::variable) {
      context.module.variables[symbol.index].name = name;
      context.module.variables[symbol.index].position = context.source.position_of(name);
    } else {
      name_registers(std::span(context.function().registers).subspan(symbol.index, symbol.components), name);
    }
    context.scopes.declare(symbol);
  }
}

}  // namespace

void Functions::declare(const syntax::Function& function) {
  isa::Function head = read_head(context_, function);
  const isa::Prototype signature = read_signature(context_, function);
  if (function.has_body) check_distinct_names(context_, function);
  if (head.is_kernel && !function.has_body)
    context_.require(function.name, "a kernel's declaration without a body", {30});
  if (head.is_kernel) check_parameter_size(context_, signature, function.name);

  const auto earlier = context_.scopes.find_in_module(function.name);
  if (earlier) check_redeclaration(*earlier, function, head, signature);
  const std::uint32_t index = earlier ? earlier->index : add(function, head, signature);
  if (!function.has_body) return;

  isa::Function& defined = context_.module.functions[index];
  defined.is_defined = true;
  defined.tuning = head.tuning;
  defined.position = head.position;
  entries_[index].name = function.name;
  open_body(index, function);
}

std::uint32_t Functions::add(const syntax::Function& function, isa::Function head, const isa::Prototype& signature) {
  isa::Module& module = context_.module;
  const auto index = static_cast<std::uint32_t>(module.functions.size());
  context_.scopes.declare_in_module({Kind::function, index, 1, function.name});
  entries_.push_back({signature, function.name});
  module.functions.push_back(std::move(head));
  add_parameters(module, index, signature);
  return index;
}

void Functions::check_redeclaration(const Symbol& earlier, const syntax::Function& function, const isa::Function& head,
                                    const isa::Prototype& signature) {
  if (earlier.kind != Kind::function) context_.scopes.refuse_duplicate(function.name, earlier.declared_at);
  const isa::Function& first = context_.module.functions[earlier.index];
  const Entry& entry = entries_[earlier.index];
  if (first.is_defined || first.alias_of) context_.scopes.refuse_duplicate(function.name, entry.name);

  const auto refuse_if = [&](bool differs, Text aspect) {
    if (!differs) return;
    refuse(function.name, fmt::format("'{}' differs from its declaration on line {} in {}", function.name,
                                      first.position.line, aspect));
  };
  // A later declaration may leave out `.visible` or `.weak`.
  const bool inherits_linkage = head.linkage == Linkage::internal && first.linkage != Linkage::external;
  refuse_if(first.is_kernel != head.is_kernel, "being an .entry or a .func");
  refuse_if(first.linkage != head.linkage && !inherits_linkage, "its linkage");
  refuse_if(!have_same_signature(entry.signature, signature), "its parameters or results");
  refuse_if(first.tuning.no_return != head.tuning.no_return, "'.noreturn'");
}

void Functions::open_body(std::uint32_t index, const syntax::Function& function) {
  context_.function_index = index;
  context_.end_of_parameters = static_cast<std::uint32_t>(context_.module.variables.size());
  context_.scopes.open();
  name_parameters(context_, context_.function().results, function.results);
  name_parameters(context_, context_.function().parameters, function.parameters);
}

std::uint32_t Functions::find_device_function(Text name) {
  const auto symbol = context_.scopes.find(name);
  if (!symbol) context_.refuse_undeclared(name, "declare both functions before the .alias");
  if (symbol->kind != Kind::function || context_.module.functions[symbol->index].is_kernel) {
    refuse(name, fmt::format("'{}' is not a .func", name));
  }
  return symbol->index;
}

void Functions::alias(const syntax::Alias& alias) {
  context_.require(alias.name, "'.alias'", {63, 30});
  const std::uint32_t index = find_device_function(alias.name);
  const std::uint32_t aliasee = find_device_function(alias.aliasee);
  isa::Function& function = context_.module.functions[index];
  const Linkage linkage = context_.module.functions[aliasee].linkage;
  if (function.is_defined || function.alias_of) refuse(alias.name, fmt::format("'{}' is already defined", alias.name));
  if (index == aliasee) refuse(alias.aliasee, "a function cannot be an alias of itself");
  if (linkage == Linkage::weak || linkage == Linkage::external) {
    refuse(alias.aliasee, "a .weak or .extern function cannot have an alias");
  }
  if (!have_same_signature(entries_[index].signature, entries_[aliasee].signature)) {
    refuse(alias.name, fmt::format("'{}' and '{}' differ in their parameters or results", alias.name, alias.aliasee));
  }
  if (function.tuning.no_return != context_.module.functions[aliasee].tuning.no_return) {
    refuse(alias.name, fmt::format("'{}' and '{}' differ in '.noreturn'", alias.name, alias.aliasee));
  }
  function.alias_of = aliasee;
  entries_[index].name = alias.name;
}

void Functions::finish() {
  const std::vector<isa::Function>& functions = context_.module.functions;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const isa::Function& function = functions[i];
    const Text name = entries_[i].name;
    if (context_.is_excused(name)) continue;
    if (function.alias_of && functions[*function.alias_of].alias_of) {
      context_.reporter.error(name, fmt::format("'{}' is an alias of another alias", name));
    } else if (!function.is_defined && !function.alias_of && function.linkage != Linkage::external) {
      context_.reporter.error(name, fmt::format("'{}' is declared but never defined", name),
                              "give it a body, or declare it .extern");
    }
  }
}

}  // namespace warpemu::frontend
