// Checks that each statement stands where it may, and hands it to the part that knows its rules.
#include "frontend/resolution/resolver.hpp"

#include <array>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "frontend/limits.hpp"
#include "frontend/resolution/calling_convention.hpp"
#include "frontend/resolution/instructions.hpp"
#include "frontend/resolution/memory_sizes.hpp"
#include "frontend/resolution/signature.hpp"
#include "frontend/resolution/variables.hpp"
#include "frontend/syntax/tokens.hpp"

namespace warpemu::frontend {
namespace {

using Kind = isa::Operand::Kind;

void add_branch_targets(ModuleContext& context, Labels& labels, const syntax::Declarator& target,
                        isa::TargetList& list) {
  if (!target.count) {
    list.targets.push_back(labels.refer(std::string(target.name), target.name));
    return;
  }
  if (target.count->value == 0) refuse(target.count->text, "a range holds at least one label");
  if (target.name.size() > limits::range_name_bytes) {
    refuse(target.name,
           fmt::format("the name of a range of labels has at most {} characters", limits::range_name_bytes));
  }
  context.range_labels.spend(target.count->value, target.count->text);
  for (std::uint64_t i = 0; i < target.count->value; ++i) {
    list.targets.push_back(labels.refer(fmt::format("{}{}", target.name, i), target.name));
  }
}

void add_call_target(ModuleContext& context, const syntax::Declarator& target, isa::TargetList& list) {
  const auto symbol = context.scopes.find(target.name);
  if (!symbol) context.refuse_undeclared(target.name);
  if (symbol->kind != Kind::function || target.count) {
    refuse(target.name, fmt::format("'{}' is not a function", target.name));
  }
  list.targets.push_back({.kind = Kind::function, .index = symbol->index});
}

bool fits(std::uint64_t value, unsigned bits) {
  return bits == 64 || value >> bits == 0 || static_cast<std::int64_t>(value) >> (bits - 1) == -1;
}

}  // namespace

void Resolver::read(const syntax::Statement& statement) {
  statement_ = statement.text;
  if (skipped_depth_ > 0) {
    skip(statement);
    return;
  }
  const auto dispatch = [&](const auto& content) {
    if constexpr (requires { handle(content); }) handle(content);
  };
  try {
    if (std::holds_alternative<syntax::Unreadable>(statement.content)) context_.excuse_names_in(statement.text);
    if (!header_.read(statement)) std::visit(dispatch, statement.content);
  } catch (const Refusal& refusal) {
    context_.reporter.add(refusal.complaint);
    if (!std::holds_alternative<syntax::Instruction>(statement.content)) context_.excuse_names_in(statement.text);
    skip(statement);
  }
}

/// Passes over a refused statement, and over the block that it opens.
void Resolver::skip(const syntax::Statement& statement) {
  if (std::holds_alternative<syntax::Unreadable>(statement.content)) return;
  if (statement.text.ends_with('{')) ++skipped_depth_;
  if (statement.text == "}" && skipped_depth_ > 0) --skipped_depth_;
}

isa::Module Resolver::finish() {
  Reporter& reporter = context_.reporter;
  header_.finish(has_sections_);
  // After a syntax error, the missing brace may be among what was skipped.
  if (!open_braces_.empty() && !reporter.has_errors()) {
    reporter.error(open_braces_.back(), "this '{' is never closed", "add a '}', or was the file cut short?");
  }
  if (open_braces_.empty()) functions_.finish();
  if (!reporter.has_errors()) runtime_.finish();
  if (!reporter.has_errors()) check_memory_sizes();
  if (!reporter.has_errors()) check_calling_convention(context_);
  context_.module.name = context_.source.name();
  return std::move(context_.module);
}

void Resolver::check_memory_sizes() {
  for (const Excess& excess : find_memory_excesses(context_.module, context_.device)) {
    const Text name = context_.source.token_at(context_.module.variables[excess.variable].position);
    context_.reporter.error(name, excess.message, excess.suggestion);
  }
}

Resolver::Place Resolver::place() const {
  if (open_braces_.empty()) return Place::module;
  return context_.function_index ? Place::body : Place::section;
}

void Resolver::expect_place(Place expected, Text what) const {
  if (place() == expected) return;
  constexpr auto places = std::to_array<Text>({"at module scope", "in a function's body", "in a .section"});
  std::string advice;
  if (expected == Place::module) {
    advice = fmt::format("is the '{{' on line {} closed?", context_.source.position_of(open_braces_.front()).line);
  }
  refuse(syntax::first_token(statement_),
         fmt::format("{} belongs {}", what, places.at(static_cast<std::size_t>(expected))), advice);
}

void Resolver::handle(const syntax::Instruction& instruction) {
  expect_place(Place::body, "an instruction");
  add_instruction(context_, labels_, runtime_, instruction, source_line_);
}

void Resolver::handle(const syntax::Label& label) {
  if (place() == Place::section) {
    const auto [earlier, is_new] = section_labels_.insert(label.name);
    if (!is_new) context_.scopes.refuse_duplicate(label.name, *earlier);
    return;
  }
  expect_place(Place::body, "a label");
  labels_.define(label.name);
}

void Resolver::handle(const syntax::BlockStart& /*start*/) {
  expect_place(Place::body, "a block");
  if (context_.scopes.depth() > limits::block_depth) {
    refuse(statement_, fmt::format("blocks are nested more than {} levels deep", limits::block_depth));
  }
  context_.scopes.open();
  open_braces_.push_back(statement_);
}

void Resolver::handle(const syntax::BlockEnd& /*end*/) {
  if (open_braces_.empty()) refuse(statement_, "this '}' closes nothing");
  open_braces_.pop_back();
  if (!context_.function_index) return;
  labels_.close_block();
  context_.scopes.close();
  if (!open_braces_.empty()) return;
  labels_.finish();
  context_.function_index.reset();
  source_line_ = {};
  inlined_places_.clear();
}

void Resolver::handle(const syntax::Declaration& declaration) {
  if (place() != Place::body) expect_place(Place::module, "a declaration");
  declare_variables(context_, declaration);
}

void Resolver::handle(const syntax::Function& function) {
  if (function.kind == ".callprototype") {
    add_prototype(function);
    return;
  }
  if (function.has_body || place() != Place::body) expect_place(Place::module, "a function");
  functions_.declare(function);
  if (function.has_body) open_braces_.push_back(statement_.substr(statement_.size() - 1));
}

void Resolver::add_prototype(const syntax::Function& prototype) {
  expect_place(Place::body, "'.callprototype'");
  context_.require(prototype.kind, "'.callprototype'", {21, 20});
  std::ignore = read_tuning(context_, prototype);
  std::vector<isa::Prototype>& prototypes = context_.function().prototypes;
  prototypes.push_back(read_signature(context_, prototype));
  context_.scopes.declare({Kind::prototype, static_cast<std::uint32_t>(prototypes.size() - 1), 1, prototype.name});
}

void Resolver::handle(const syntax::TargetList& list) {
  const std::string feature = fmt::format("'{}'", list.kind);
  expect_place(Place::body, feature);
  context_.require(list.kind, feature, {21, 20});
  isa::TargetList resolved{std::string(list.name)};
  for (const syntax::Declarator& target : list.targets) {
    if (!target.dimensions.empty() || target.initializer) refuse(target.name, "a target is a plain name");
    list.kind == ".branchtargets" ? add_branch_targets(context_, labels_, target, resolved)
                                  : add_call_target(context_, target, resolved);
  }
  std::vector<isa::TargetList>& lists = context_.function().target_lists;
  context_.scopes.declare({Kind::targets, static_cast<std::uint32_t>(lists.size()), 1, list.name});
  lists.push_back(std::move(resolved));
}

void Resolver::handle(const syntax::Location& location) {
  expect_place(Place::body, "'.loc'");
  source_line_ = {narrow(location.file), narrow(location.line), narrow(location.column)};
  std::vector<isa::SourceLine>& calls = context_.function().inlined_calls;
  const std::array place{source_line_.file, source_line_.line, source_line_.column};
  if (location.inlined_at.empty()) {
    inlined_places_.erase(place);
    return;
  }
  context_.require(location.inlined_at, "'inlined_at'", {70});
  const std::array call{narrow(location.call_file), narrow(location.call_line), narrow(location.call_column)};
  const auto outer = inlined_places_.find(call);
  calls.push_back({call[0], call[1], call[2], outer != inlined_places_.end() ? outer->second : 0});
  inlined_places_[place] = source_line_.inlined_at = static_cast<std::uint32_t>(calls.size());
}

void Resolver::handle(const syntax::Pragma& pragma) { check_pragma(context_, pragma); }

void Resolver::handle(const syntax::File& file) {
  expect_place(Place::module, "'.file'");
  if (!context_.module.source_files.emplace(narrow(file.index), file.path).second) {
    refuse(file.index.text, fmt::format("there is already a file {}", file.index.value));
  }
}

void Resolver::handle(const syntax::Alias& alias) { functions_.alias(alias); }

void Resolver::handle(const syntax::Section& /*section*/) {
  expect_place(Place::module, "'.section'");
  has_sections_ = true;
  open_braces_.push_back(statement_.substr(statement_.size() - 1));
}

/// Debugging data means nothing to the emulator, so it is checked and dropped.
void Resolver::handle(const syntax::SectionData& data) {
  expect_place(Place::section, fmt::format("a line that starts with '{}'", data.type));
  const unsigned bits = isa::bits_of(isa::type_named(data.type.substr(1)).value());
  for (const syntax::Operand& value : data.values) {
    const bool is_label = !value.name.empty();
    if (is_label ? bits < 32 : !fits(syntax::integer_of(value.constant.value(), value.text), bits)) {
      refuse(value.text, fmt::format("'{}' does not fit in {} bits", value.text, bits));
    }
  }
}

}  // namespace warpemu::frontend
