// Writes instructions and their operands as PTX.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "frontend/printing/text.hpp"
#include "isa/special.hpp"

namespace warpemu::frontend {
namespace {

using isa::Operand;
using Kind = Operand::Kind;

std::string special_text(const Operand& operand) {
  const isa::SpecialFacts& facts = isa::facts_of(static_cast<isa::Special>(operand.index));
  std::string text(facts.name);
  if (facts.is_vector) return fmt::format("{}.{}", text, std::string_view("xyzw").at(operand.value));
  if (const std::size_t number = text.find('#'); number != std::string::npos) {
    text.replace(number, 1, std::to_string(operand.value));
  }
  return text;
}

class OperandPrinter {
 public:
  OperandPrinter(const isa::Module& module, const isa::Function& function) : module_(module), function_(function) {}

  /// Empty for an operand that was left out.
  std::string operator()(const Operand& operand) const {
    switch (operand.kind) {
      case Kind::absent: return "";
      case Kind::sink: return "_";
      case Kind::reg: return decorate(operand, function_.registers[operand.index].name);
      case Kind::special: return decorate(operand, special_text(operand));
      case Kind::immediate: return literal_text(operand.type, operand.value);
      case Kind::variable: return module_.variables[operand.index].name + offset_text(operand.value);
      case Kind::function: return module_.functions[operand.index].name;
      case Kind::label: return function_.labels[operand.index].name;
      case Kind::address: return address_text(operand);
      case Kind::vector: return vector_text(operand.elements);
      case Kind::pair: return join(operand.elements, "|", *this);
      case Kind::list: return operand.elements.empty() ? "" : "(" + join(operand.elements, ", ", *this) + ")";
      case Kind::targets: return function_.target_lists[operand.index].name;
      case Kind::prototype: return function_.prototypes[operand.index].name;
    }
    return "";
  }

 private:
  static std::string decorate(const Operand& operand, std::string text) {
    if (operand.negated) text.insert(0, 1, operand.type == isa::Type::pred ? '!' : '-');
    return operand.selector.front() == 0 ? text : fmt::format("{}.{}", text, operand.selector.data());
  }

  [[nodiscard]] std::string address_text(const Operand& address) const {
    const std::string rest = join(std::span(address.elements).subspan(1), ", ", *this);
    return fmt::format("[{}{}{}{}]", (*this)(address.elements.front()), offset_text(address.value),
                       rest.empty() ? "" : ", ", rest);
  }

  /// A whole vector register goes by its name, since a call takes no braces.
  [[nodiscard]] std::string vector_text(std::span<const Operand> elements) const {
    const std::string first = (*this)(elements.front());
    const auto is_next = [](const Operand& a, const Operand& b) {
      return a.kind == b.kind &&
             (a.kind == Kind::reg ? b.index == a.index + 1 : b.index == a.index && b.value == a.value + 1);
    };
    const std::size_t components =
        elements.front().kind == Kind::reg
            ? first_declared(std::span(function_.registers).subspan(elements.front().index)).vector
            : 4;
    if (first.ends_with(".x") && elements.size() == components &&
        std::ranges::adjacent_find(elements, std::not_fn(is_next)) == elements.end()) {
      return first.substr(0, first.size() - 2);
    }
    return "{" + join(elements, ", ", *this) + "}";
  }

  const isa::Module& module_;
  const isa::Function& function_;
};

}  // namespace

std::string print_operand(const isa::Module& module, const isa::Function& function, const Operand& operand) {
  return OperandPrinter(module, function)(operand);
}

std::string print_instruction(const isa::Module& module, const isa::Function& function,
                              const isa::Instruction& instruction) {
  std::string text;
  if (const auto& guard = instruction.guard) {
    text = fmt::format("@{}{} ", guard->negated ? "!" : "", function.registers[guard->predicate].name);
  }
  text += instruction.form->mnemonic;
  for (const std::string_view word : instruction.modifiers.words) {
    // Before PTX 1.4 there was no such word, and the target implied it.
    if (word != "ftz" || module.header.version >= 14) text.append(".").append(word);
  }
  const std::string operands = join(instruction.operands, ", ", OperandPrinter(module, function));
  return operands.empty() ? text : text + ' ' + operands;
}

}  // namespace warpemu::frontend
