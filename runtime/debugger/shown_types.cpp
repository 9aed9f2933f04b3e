#include "runtime/debugger/shown_types.hpp"

#include <set>

#include "emulator/lowering/reach.hpp"
#include "emulator/observers/sanitizer/memory/provenance.hpp"

namespace warpemu::debugger {
namespace {

using isa::Type;

bool is_bits(Type type) { return isa::kind_of(type) == isa::TypeKind::bits; }

struct Uses {
  Type as_float = Type::none;
  Type as_integer = Type::none;

  /// Compilers load and move signed integers as unsigned ones.
  void add(Type type) {
    if (isa::is_float(type)) {
      as_float = type;
    } else if (!isa::is_signed(as_integer)) {
      as_integer = type;
    }
  }

  [[nodiscard]] Type verdict(Type declared) const {
    if (!is_bits(declared) || (as_float == Type::none) == (as_integer == Type::none)) return declared;
    return as_float != Type::none ? as_float : as_integer;
  }
};

/// The types with which each variable is accessed.
void gather_accesses(const isa::Module& module, const isa::Function& function, std::vector<std::set<Type>>& accesses) {
  const emulator::Provenances provenances(module, function);
  const std::vector<Type> registers = shown_types(function);
  for (const isa::Instruction& instruction : function.body) {
    const std::string_view name = instruction.form->mnemonic;
    if (name != "ld" && name != "st" && name != "atom" && name != "red") continue;
    const bool address_is_first = name == "st" || name == "red";
    const emulator::Provenance origin = provenances.of(instruction.operands[address_is_first ? 0 : 1]);
    if (origin.kind != emulator::Provenance::Kind::variable) continue;
    const Type type = instruction.modifiers.type();
    accesses[origin.index].insert(type);
    emulator::for_each_nested(instruction.operands[address_is_first ? 1 : 0], [&](const isa::Operand& data) {
      if (data.kind == isa::Operand::Kind::reg && isa::bits_of(registers[data.index]) == isa::bits_of(type))
        accesses[origin.index].insert(registers[data.index]);
    });
  }
}

/// Floats are often only copied as integers.
Type element_type(const isa::Variable& variable, const std::set<Type>& accesses) {
  if (variable.type != Type::b8 || variable.vector > 1 || variable.dimensions.size() != 1 || accesses.empty())
    return variable.type;
  const Type any = *accesses.begin();
  Uses uses;
  for (const Type type : accesses) {
    if (isa::bits_of(type) != isa::bits_of(any) || variable.size % isa::bytes_of(type) != 0) return variable.type;
    if (!is_bits(type)) uses.add(type);
  }
  return uses.as_float != Type::none ? uses.as_float : uses.as_integer != Type::none ? uses.as_integer : any;
}

}  // namespace

std::vector<Type> shown_types(const isa::Function& function) {
  std::vector<Uses> uses(function.registers.size());
  for (const isa::Instruction& instruction : function.body) {
    // A store would take a mask for a number.
    if (instruction.form->mnemonic == "st") continue;
    for (const isa::Operand& outer : instruction.operands) {
      emulator::for_each_nested(outer, [&](const isa::Operand& operand) {
        if (operand.kind != isa::Operand::Kind::reg || operand.type == Type::none || is_bits(operand.type)) return;
        if (isa::bits_of(operand.type) == isa::bits_of(function.registers[operand.index].type)) {
          uses[operand.index].add(operand.type);
        }
      });
    }
  }
  std::vector<Type> types;
  for (const isa::Register& reg : function.registers) types.push_back(uses[types.size()].verdict(reg.type));
  return types;
}

std::vector<Type> shown_types(const isa::Module& module) {
  std::vector<std::set<Type>> accesses(module.variables.size());
  for (const isa::Function& function : module.functions) gather_accesses(module, function, accesses);
  std::vector<Type> types;
  for (const isa::Variable& variable : module.variables)
    types.push_back(element_type(variable, accesses[types.size()]));
  return types;
}

}  // namespace warpemu::debugger
