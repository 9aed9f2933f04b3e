#include "runtime/diff/locate/values.hpp"

#include <algorithm>

namespace warpemu::diff {
namespace {

using Kind = isa::Operand::Kind;

void collect(const isa::Operand& operand, std::vector<Value>& values) {
  if (operand.kind == Kind::reg) values.push_back({operand.index, operand.type, operand.is_result});
  for (const isa::Operand& element : operand.elements) {
    collect(element, values);
    if (operand.kind == Kind::address && &element == operand.elements.data() && element.kind == Kind::reg) {
      values.back().is_address = true;
      values.back().offset = operand.value;
    }
  }
}

}  // namespace

std::vector<Value> values_of(const isa::Instruction& instruction) {
  std::vector<Value> values;
  for (const isa::Operand& operand : instruction.operands) collect(operand, values);
  return values;
}

bool is_any_of(const isa::Instruction& instruction, std::initializer_list<std::string_view> mnemonics) {
  return std::ranges::find(mnemonics, instruction.form->mnemonic) != mnemonics.end();
}

bool loads_kernel_parameter(const isa::Instruction& instruction, const isa::Function& function) {
  if (!function.is_kernel || !is_any_of(instruction, {"ld"}) || instruction.modifiers.space != isa::Space::param) {
    return false;
  }
  // Only a kernel's parameters can be reached through a register.
  const isa::Operand& base = instruction.operands[1].elements.front();
  return base.kind != Kind::variable || std::ranges::count(function.parameters, base.index, &isa::Operand::index) != 0;
}

}  // namespace warpemu::diff
