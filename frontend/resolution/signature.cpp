// The rules for parameters, tuning directives and pragmas.
#include "frontend/resolution/signature.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "frontend/resolution/variables.hpp"

namespace warpemu::frontend {
namespace {

using isa::Space;

struct DirectiveRule {
  Text name;
  bool is_for_kernels;
  std::size_t most_values;
  bool allows_zero;
  Since since;
};

constexpr auto directive_rules = std::to_array<DirectiveRule>({
    {".maxntid", true, 3, false, {13}},
    {".reqntid", true, 3, false, {21}},
    {".maxnreg", true, 1, false, {13}},
    {".minnctapersm", true, 1, false, {20}},
    {".maxnctapersm", true, 1, false, {13}},
    {".reqnctapercluster", true, 3, true, {78, 90}},
    {".maxclusterrank", true, 1, true, {78, 90}},
    {".explicitcluster", true, 0, false, {78, 90}},
    {".blocksareclusters", true, 0, false, {90, 90}},
    {".noreturn", false, 0, false, {64, 30}},
    {".abi_preserve", false, 1, true, {90, 80}},
    {".abi_preserve_control", false, 1, true, {90, 80}},
});

/// The first may stand anywhere, the others in a body.
constexpr auto pragmas = std::to_array<Text>({"nounroll", "used_bytes_mask", "enable_smem_spilling", "frequency"});

bool is_kernel(const syntax::Function& function) { return function.kind == ".entry"; }

void check_kernel_parameter(ModuleContext& context, const syntax::Declaration& declaration,
                            const isa::Variable& parameter) {
  context.require(declaration.space, "a kernel's parameter list", {14});
  if (!declaration.pointer.empty()) context.require(declaration.pointer, "'.ptr'", {22});
  if (parameter.space != Space::param) refuse(declaration.space, "a kernel's parameters are in the .param space");
}

void check_function_parameter(ModuleContext& context, const syntax::Declaration& declaration,
                              const isa::Variable& parameter) {
  if (parameter.space == Space::param) {
    context.require(declaration.space, "a function's .param", {20, 20});
  } else if (parameter.space != Space::reg) {
    refuse(declaration.space, "a function's parameters are in the .param or .reg space");
  }
  if (!declaration.pointer.empty()) refuse(declaration.pointer, "'.ptr' is for a kernel's parameters");
  if (isa::kind_of(parameter.type) == isa::TypeKind::opaque) {
    refuse(declaration.type, fmt::format("only a kernel can take a {}", declaration.type), "pass its handle as a .u64");
  }
}

isa::Variable read_parameter(ModuleContext& context, const syntax::Function& function,
                             const syntax::Declaration& declaration) {
  const syntax::Declarator& declarator = declaration.declarators.front();
  if (declarator.name == "_" && function.kind != ".callprototype") refuse(declarator.name, "a parameter needs a name");
  isa::Variable parameter = describe_variable(context, declaration, declarator);
  (is_kernel(function) ? check_kernel_parameter : check_function_parameter)(context, declaration, parameter);
  if (function.has_body && !is_kernel(function)) check_argument_alignment(parameter, declarator.name);
  if (is_unsized(parameter)) {
    if (is_kernel(function) || function.parameters.empty() || &declaration != &function.parameters.back()) {
      refuse(declarator.name, "only a .func's last parameter may be an array without a length");
    }
    context.require(declarator.name, "a parameter without a length", {60, 30});
  }
  return parameter;
}

const DirectiveRule& rule_for(const syntax::Function& function, Text name) {
  const auto* rule = std::ranges::find(directive_rules, name, &DirectiveRule::name);
  if (rule == directive_rules.end()) {
    std::vector<Text> names;
    std::ranges::transform(directive_rules, std::back_inserter(names), &DirectiveRule::name);
    refuse(name, fmt::format("unknown directive '{}'", name), did_you_mean(name, names));
  }
  if (rule->is_for_kernels != is_kernel(function)) {
    refuse(name, fmt::format("'{}' is only for {}", name, rule->is_for_kernels ? "an .entry" : "a .func"));
  }
  return *rule;
}

/// The directive's values, and 1 for those left out.
isa::Extent read_directive(ModuleContext& context, const syntax::Function& function,
                           const syntax::Directive& directive) {
  const DirectiveRule& rule = rule_for(function, directive.name);
  context.require(directive.name, fmt::format("'{}'", rule.name), rule.since);
  if (rule.name == ".maxnctapersm") context.require_before(directive.name, "'.maxnctapersm'", 21);
  if (directive.values.size() > rule.most_values || (directive.values.empty() && rule.most_values > 0)) {
    constexpr auto counts = std::to_array<Text>({"no value", "one value", "", "one to three values"});
    refuse(directive.name, fmt::format("'{}' takes {}", rule.name, counts.at(rule.most_values)));
  }
  isa::Extent values = {1, 1, 1};
  std::ranges::transform(directive.values, values.begin(), [&](const syntax::Integer& value) {
    if (value.value == 0 && !rule.allows_zero) refuse(value.text, fmt::format("'{}' must be positive", rule.name));
    return narrow(value);
  });
  return values;
}

/// The keys are views of the code, so they also say where each directive stands.
using Directives = std::map<Text, isa::Extent>;

void check_combinations(const syntax::Function& function, const Directives& given) {
  const auto refuse_if = [&](Text name, bool is_wrong, Text complaint) {
    const auto found = given.find(name);
    if (found != given.end() && is_wrong) refuse(found->first, fmt::format("'{}' {}", name, complaint));
  };
  refuse_if(".reqntid", given.contains(".maxntid"), "conflicts with '.maxntid'");
  refuse_if(".maxclusterrank", given.contains(".reqnctapercluster"), "conflicts with '.reqnctapercluster'");
  refuse_if(".blocksareclusters", !given.contains(".reqntid") || !given.contains(".reqnctapercluster"),
            "needs '.reqntid' and '.reqnctapercluster'");
  refuse_if(".noreturn", !function.results.empty(), "is for functions without results");
}

}  // namespace

isa::Prototype read_signature(ModuleContext& context, const syntax::Function& function) {
  isa::Prototype signature{.name = std::string(function.name)};
  for (const syntax::Declaration& result : function.results) {
    signature.results.push_back(read_parameter(context, function, result));
    if (function.results.size() > 1 && signature.results.back().space != Space::reg) {
      refuse(result.space, "several results must all be in the .reg space", "or return one array of .b8");
    }
  }
  for (const syntax::Declaration& parameter : function.parameters) {
    signature.parameters.push_back(read_parameter(context, function, parameter));
  }
  return signature;
}

bool have_same_signature(const isa::Prototype& a, const isa::Prototype& b) {
  const auto shape = [](const isa::Variable& v) {
    return std::tie(v.space, v.type, v.vector, v.dimensions, v.alignment);
  };
  return std::ranges::equal(a.results, b.results, {}, shape, shape) &&
         std::ranges::equal(a.parameters, b.parameters, {}, shape, shape);
}

isa::Tuning read_tuning(ModuleContext& context, const syntax::Function& function) {
  for (const syntax::Pragma& pragma : function.pragmas) check_pragma(context, pragma);
  Directives given;
  for (const syntax::Directive& directive : function.directives) {
    given[directive.name] = read_directive(context, function, directive);
  }
  check_combinations(function, given);

  const auto extent = [&](Text name) { return given.contains(name) ? std::optional(given[name]) : std::nullopt; };
  const auto value = [&](Text name) { return given.contains(name) ? std::optional(given[name][0]) : std::nullopt; };
  return {.max_threads = extent(".maxntid"),
          .required_threads = extent(".reqntid"),
          .required_cluster = extent(".reqnctapercluster"),
          .max_registers = value(".maxnreg"),
          .min_blocks_per_multiprocessor = value(".minnctapersm"),
          .max_cluster_rank = value(".maxclusterrank"),
          .explicit_cluster = given.contains(".explicitcluster"),
          .blocks_are_clusters = given.contains(".blocksareclusters"),
          .no_return = given.contains(".noreturn")};
}

void check_pragma(ModuleContext& context, const syntax::Pragma& pragma) {
  const bool is_in_body = context.function_index.has_value();
  for (const Text string : pragma.strings) {
    context.require(string, "'.pragma'", {20});
    const Text word = string.substr(0, string.find(' '));
    if (std::ranges::count(pragmas, word) == 0) {
      context.reporter.add(
          {string, fmt::format("unknown pragma \"{}\"", string), did_you_mean(word, pragmas), is_in_body});
    } else if (word != pragmas.front() && !is_in_body) {
      refuse(string, fmt::format("the pragma \"{}\" belongs in a function's body", word));
    }
  }
}

}  // namespace warpemu::frontend
