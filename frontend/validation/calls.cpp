// Checks a call against its callee, its prototype or each of its possible targets.
#include <algorithm>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

#include "frontend/validation/needs.hpp"
#include "frontend/validation/operands.hpp"
#include "frontend/validation/quoting.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using isa::Type;
using Kind = Operand::Kind;

/// What matters about a parameter or an argument, wherever it is declared.
struct Slot {
  Type type = Type::none;
  std::size_t vector = 1;
  /// Set for an array.
  const isa::Variable* array = nullptr;
  std::size_t alignment = isa::bytes_of(type) * vector;
};

struct Signature {
  std::string_view name;
  std::vector<Slot> results;
  std::vector<Slot> parameters;
};

Slot slot_of(const isa::Variable& variable) {
  return {variable.type, variable.vector, variable.dimensions.empty() ? nullptr : &variable, variable.alignment};
}

Slot slot_of(const Operand& operand, const isa::Function& owner, const isa::Module& module) {
  if (operand.kind == Kind::variable) return slot_of(module.variables[operand.index]);
  if (operand.kind == Kind::vector) return {owner.registers[operand.elements[0].index].type, operand.elements.size()};
  return {owner.registers[operand.index].type};
}

Signature signature_of(const isa::Function& callee, const isa::Module& module) {
  Signature signature{callee.name};
  for (const Operand& result : callee.results) signature.results.push_back(slot_of(result, callee, module));
  for (const Operand& parameter : callee.parameters) signature.parameters.push_back(slot_of(parameter, callee, module));
  return signature;
}

Signature signature_of(const isa::Prototype& prototype) {
  Signature signature{prototype.name};
  for (const isa::Variable& result : prototype.results) signature.results.push_back(slot_of(result));
  for (const isa::Variable& parameter : prototype.parameters) signature.parameters.push_back(slot_of(parameter));
  return signature;
}

bool is_unsized(const Slot& slot) { return slot.array != nullptr && slot.array->size == 0; }

std::string describe(const Slot& slot) {
  if (is_unsized(slot)) return "an array";
  if (slot.array != nullptr) return fmt::format("an array of {} bytes", slot.array->size);
  return fmt::format("{}.{}", slot.vector > 1 ? fmt::format(".v{} ", slot.vector) : "", name_of(slot.type));
}

bool agree(const Slot& actual, const Slot& formal) {
  if (actual.array == nullptr || formal.array == nullptr) {
    return actual.array == formal.array && actual.vector == formal.vector && can_hold(actual.type, formal.type, false);
  }
  return is_unsized(formal) || actual.array->size == formal.array->size;
}

class CallCheck {
 public:
  CallCheck(std::vector<Operand>& operands, const Context& context)
      : operands_(operands), context_(context), texts_(context.operand_texts.begin(), context.operand_texts.end()) {}

  Verdict run() {
    supply(results, Kind::list);
    if (operands_.size() <= callee) return Complaint{context_.opcode, "'call' needs a function"};
    supply(arguments, Kind::list);
    if (operands_.size() == targets) supply(targets, Kind::absent);
    if (operands_.size() > targets + 1) return Complaint{texts_[targets + 1], "'call' has too many operands"};
    operands_[results].is_result = true;
    return operands_[callee].kind == Kind::reg ? check_indirect() : check_direct();
  }

 private:
  enum Place : std::uint8_t { results, callee, arguments, targets };

  /// Puts in an empty operand unless one of that kind is there.
  void supply(Place place, Kind kind) {
    if (place < operands_.size() && operands_[place].kind == kind) return;
    operands_.insert(operands_.begin() + place, {.kind = kind});
    texts_.insert(texts_.begin() + place, context_.opcode);
  }

  Verdict check_direct() {
    if (operands_[targets].kind != Kind::absent) {
      return Complaint{texts_[targets], "a direct call ends with its arguments", "put them in parentheses"};
    }
    return check_against(operands_[callee], operands_[results], operands_[arguments]);
  }

  Verdict check_indirect() {
    if (Verdict verdict = check_value(operands_[callee], {.pointer = true}, texts_[callee], context_)) return verdict;
    const isa::Need need{.version = 21, .architecture = 20};
    if (!is_met(need, context_.module.header))
      return explain_need(need, context_.module.header, "an indirect call", texts_[callee]);
    const Operand& last = operands_[targets];
    if (last.kind == Kind::prototype) {
      return check_against(signature_of(context_.function.prototypes[last.index]), operands_[results],
                           operands_[arguments]);
    }
    if (last.kind != Kind::targets || context_.function.target_lists[last.index].targets.empty()) {
      return Complaint{texts_[callee], "a call through a register must say what it may call",
                       "name a '.callprototype' or a '.calltargets' list as the last operand"};
    }
    const std::vector<Operand> written = operands_;
    for (const Operand& target : context_.function.target_lists[last.index].targets) {
      operands_[results] = written[results];
      operands_[arguments] = written[arguments];
      if (Verdict verdict = check_against(target, operands_[results], operands_[arguments])) return verdict;
    }
    return {};
  }

  Verdict check_against(const Operand& target, Operand& result_list, Operand& argument_list) const {
    if (target.kind != Kind::function) return Complaint{texts_[callee], "'call' can only reach a function"};
    const isa::Function& function = context_.module.functions[target.index];
    if (function.is_kernel) {
      return Complaint{texts_[callee], quoted(function.name) + " is a kernel, which cannot be called",
                       "declare it with '.func', or launch it"};
    }
    return check_against(signature_of(function, context_.module), result_list, argument_list);
  }

  Verdict check_against(const Signature& signature, Operand& result_list, Operand& argument_list) const {
    if (Verdict verdict = check_list(result_list, signature.results, signature.name, results)) return verdict;
    return check_list(argument_list, signature.parameters, signature.name, arguments);
  }

  Verdict check_list(Operand& list, std::span<const Slot> formals, std::string_view name, Place place) const {
    const std::string_view noun = place == results ? "result" : "argument";
    const std::size_t count = list.elements.size();
    const bool omits_unsized = count + 1 == formals.size() && is_unsized(formals.back());
    if (count != formals.size() && !omits_unsized) {
      return Complaint{texts_[place], fmt::format("{} has {} {}{}, but the call has {}", quoted(name), formals.size(),
                                                  noun, formals.size() == 1 ? "" : "s", count)};
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (Verdict verdict = check_item(list.elements[i], formals[i], place)) {
        verdict->message = fmt::format("{} {} of {}: {}", noun, i + 1, quoted(name), verdict->message);
        return verdict;
      }
    }
    return {};
  }

  Verdict check_item(Operand& item, const Slot& formal, Place place) const {
    const auto is_register = [](const Operand& operand) { return operand.kind == Kind::reg; };
    const bool is_vector =
        item.kind == Kind::vector && !item.elements.empty() && std::ranges::all_of(item.elements, is_register);
    if (item.kind == Kind::function ||
        (item.kind == Kind::variable && context_.module.variables[item.index].space != isa::Space::param)) {
      return Complaint{texts_[place], "it must be a register, a constant or a .param variable"};
    }
    if (item.kind == Kind::variable && !is_for_calls(item.index, context_)) {
      return Complaint{texts_[place], "a function cannot pass on its own .param",
                       "use a register, or a .param variable that the body declares"};
    }
    if (item.kind != Kind::variable && !is_vector && formal.array == nullptr && formal.vector == 1) {
      if (is_register(item) && formal.alignment > isa::bytes_of(formal.type)) return misaligned(formal, place);
      if (item.kind == Kind::immediate && kind_of(formal.type) == isa::TypeKind::bits) {
        take_as_bits(item, formal.type, texts_[place], context_);
      }
      return check_value(item, {.is_result = place == results, .type = formal.type, .takes_sink = true}, texts_[place],
                         context_);
    }
    if ((item.kind != Kind::variable && !is_vector) ||
        !agree(slot_of(item, context_.function, context_.module), formal)) {
      return Complaint{texts_[place], "it must be " + describe(formal)};
    }
    if (slot_of(item, context_.function, context_.module).alignment != formal.alignment)
      return misaligned(formal, place);
    item.type = formal.type;
    item.is_result = place == results;
    for (Operand& element : item.elements) {
      element.type = formal.type;
      element.is_result = item.is_result;
    }
    return {};
  }

  [[nodiscard]] Complaint misaligned(const Slot& formal, Place place) const {
    return {texts_[place], fmt::format("it must be a .param variable with .align {}", formal.alignment)};
  }

  std::vector<Operand>& operands_;
  const Context& context_;
  isa::Words texts_;
};

}  // namespace

Verdict check_call(std::vector<Operand>& operands, const Context& context) {
  return CallCheck(operands, context).run();
}

}  // namespace warpemu::frontend
