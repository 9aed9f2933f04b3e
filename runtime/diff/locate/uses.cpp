#include "runtime/diff/locate/uses.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "isa/lane/float_bits.hpp"
#include "isa/quotients.hpp"
#include "runtime/diff/locate/values.hpp"

namespace warpemu::diff {
namespace {

using isa::Instruction;
using isa::Operand;

/// The live registers, each with whether it may reach a sum.
using Live = std::map<std::uint32_t, bool>;

bool is_unrounded(const Instruction& instruction, std::initializer_list<std::string_view> mnemonics) {
  return is_any_of(instruction, mnemonics) && isa::is_float(instruction.modifiers.type()) &&
         instruction.modifiers.rounding == isa::Rounding::none;
}

bool is_one_or_minus_one(const Operand& operand) {
  const auto is = [&](auto number) { return operand.value == isa::lane::to_bits(number); };
  return operand.kind == Operand::Kind::immediate &&
         (operand.type == isa::Type::f32 ? is(1.0F) || is(-1.0F) : is(1.0) || is(-1.0));
}

/// A compiler that inlines the call fuses across it.
bool crosses_call(const Instruction& instruction, const isa::Function& function) {
  if (instruction.modifiers.space != isa::Space::param) return is_any_of(instruction, {"call"});
  return is_any_of(instruction, {"ld", "st"}) && !loads_kernel_parameter(instruction, function);
}

bool has_effect(const Instruction& instruction) {
  if (instruction.form->select == nullptr) return !is_any_of(instruction, {"mov", "cvta", "ld", "ldu"});
  return instruction.modifiers.has("cc");
}

void merge(Live& into, const Live& other) {
  for (const auto& [reg, is_summed] : other) into[reg] |= is_summed;
}

class Analysis {
 public:
  explicit Analysis(const isa::Function& function) : function_(function) {
    uses_.results.resize(function.body.size());
    for (const Value& result : values_of({.operands = function.results})) returned_[result.reg] = true;
  }

  Uses run() && {
    Live at_entry;
    do {
      has_grown_ = false;
      at_entry = sweep();
    } while (has_grown_);
    for (const Value& parameter : values_of({.operands = function_.parameters})) at_entry.erase(parameter.reg);
    std::ranges::copy(std::views::keys(at_entry), std::back_inserter(uses_.unset));
    return std::move(uses_);
  }

 private:
  /// From the last instruction to the first.
  Live sweep() {
    Live live = returned_;
    auto label = function_.labels.rbegin();
    for (std::size_t at = function_.body.size();; --at) {
      for (; label != function_.labels.rend() && label->instruction == at; ++label) {
        Live& known = at_labels_[at];
        has_grown_ |= known != live;
        known = live;
      }
      if (at == 0) return live;
      follow_jumps(function_.body[at - 1], live);
      step_back(at - 1, live);
    }
  }

  void follow_jumps(const Instruction& instruction, Live& live) {
    if (!is_any_of(instruction, {"bra", "brx", "ret", "exit"})) return;
    if (!instruction.guard) live.clear();
    if (is_any_of(instruction, {"ret"})) merge(live, returned_);
    const auto follow = [&](const Operand& label) {
      merge(live, at_labels_[function_.labels[label.index].instruction]);
    };
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::label) follow(operand);
      if (operand.kind == Operand::Kind::targets)
        std::ranges::for_each(function_.target_lists[operand.index].targets, follow);
    }
  }

  void step_back(std::size_t at, Live& live) {
    const Instruction& instruction = function_.body[at];
    const std::vector<Value> values = values_of(instruction);
    const bool crosses = crosses_call(instruction, function_);
    const bool relays = is_relay(instruction);
    bool is_needed = has_effect(instruction);
    bool feeds_sum = crosses || is_unrounded(instruction, {"add", "sub"});
    uses_.results[at].assign(values.size(), {});
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto found = values[i].is_result ? live.find(values[i].reg) : live.end();
      if (found == live.end()) continue;
      uses_.results[at][i] = {true, found->second && (crosses || relays || is_product(instruction))};
      is_needed = true;
      feeds_sum |= relays && found->second;
      if (!instruction.guard) live.erase(found);
    }
    if (!is_needed) return;
    if (instruction.guard) live.try_emplace(instruction.guard->predicate);
    for (const Value& value : values) {
      if (!value.is_result) live[value.reg] |= feeds_sum;
    }
  }

  const isa::Function& function_;
  Live returned_;
  /// By the instruction that follows the label.
  std::map<std::size_t, Live> at_labels_;
  bool has_grown_ = false;
  Uses uses_;
};

}  // namespace

Uses find_uses(const isa::Function& function) { return Analysis(function).run(); }

bool is_product(const Instruction& instruction) {
  return is_unrounded(instruction, {"mul"}) || isa::ends_in_product(instruction);
}

bool is_relay(const Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (is_any_of(instruction, {"mov"})) return std::ranges::count(values_of(instruction), false, &Value::is_result) != 0;
  if (is_unrounded(instruction, {"cvt"})) return modifiers.types[0] == modifiers.types[1];
  return is_unrounded(instruction, {"neg"}) || (is_any_of(instruction, {"mul"}) && isa::is_float(modifiers.type()) &&
                                                std::ranges::any_of(instruction.operands, is_one_or_minus_one));
}

}  // namespace warpemu::diff
