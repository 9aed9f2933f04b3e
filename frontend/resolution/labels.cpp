// Resolves references to labels as their blocks close.
#include "frontend/resolution/labels.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace warpemu::frontend {

using Kind = isa::Operand::Kind;

void Labels::define(Text name) {
  isa::Function& function = context_.function();
  context_.scopes.declare({Kind::label, static_cast<std::uint32_t>(function.labels.size()), 1, name});
  function.labels.push_back({std::string(name), static_cast<std::uint32_t>(function.body.size())});
}

isa::Operand Labels::refer(std::string name, Text where) {
  if (const auto symbol = context_.scopes.find(name); symbol && symbol->kind != Kind::label) {
    refuse(where, fmt::format("'{}' is not a label", name));
  }
  pending_.push_back(static_cast<std::uint32_t>(references_.size()));
  references_.push_back({std::move(name), where, context_.scopes.depth()});
  return {.kind = Kind::label, .index = pending_.back()};
}

isa::Operand Labels::reserve() {
  references_.emplace_back();
  return {.kind = Kind::label, .index = static_cast<std::uint32_t>(references_.size() - 1)};
}

void Labels::place(const isa::Operand& reserved, std::string name) {
  isa::Function& function = context_.function();
  references_[reserved.index].label = static_cast<std::uint32_t>(function.labels.size());
  function.labels.push_back({std::move(name), static_cast<std::uint32_t>(function.body.size())});
}

void Labels::close_block() {
  const std::size_t depth = context_.scopes.depth();
  const auto first = std::ranges::partition_point(pending_, [&](auto i) { return references_[i].depth < depth; });
  const auto resolve = [&](std::uint32_t index) {
    Reference& reference = references_[index];
    --reference.depth;
    const auto symbol = context_.scopes.find_in_innermost(reference.name);
    if (!symbol) return false;
    if (symbol->kind != Kind::label) {
      context_.reporter.error(reference.where, fmt::format("'{}' is not a label", reference.name));
    }
    reference.label = symbol->index;
    return true;
  };
  pending_.erase(std::remove_if(first, pending_.end(), resolve), pending_.end());
}

void Labels::finish() {
  for (const std::uint32_t index : pending_) report_missing(references_[index]);

  const auto patch = [&](std::span<isa::Operand> operands) {
    for (isa::Operand& operand : operands) {
      if (operand.kind == Kind::label) operand.index = references_[operand.index].label;
    }
  };
  for (isa::Instruction& instruction : context_.function().body) patch(instruction.operands);
  for (isa::TargetList& list : context_.function().target_lists) patch(list.targets);
  references_.clear();
  pending_.clear();
}

void Labels::report_missing(const Reference& reference) {
  if (context_.reporter.is_full() || context_.is_excused(reference.name)) return;
  context_.excuse_names_in(reference.where);
  std::vector<Text> names;
  for (const isa::Label& label : context_.function().labels) names.emplace_back(label.name);
  const bool is_out_of_scope = std::ranges::count(names, reference.name) > 0;
  context_.reporter.error(
      reference.where, fmt::format("there is no label '{}' here", reference.name),
      is_out_of_scope ? "a label in braces cannot be reached from outside them" : did_you_mean(reference.name, names));
}

}  // namespace warpemu::frontend
