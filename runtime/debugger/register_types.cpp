#include "runtime/debugger/register_types.hpp"

#include "emulator/lowering/reach.hpp"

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

}  // namespace warpemu::debugger
