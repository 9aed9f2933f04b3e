// Adds the instructions that one statement stands for to the open function.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/resolution/context.hpp"
#include "frontend/validation/instruction.hpp"

namespace warpemu::frontend {

[[nodiscard]] inline isa::Operand immediate(syntax::Constant constant) {
  return {.kind = isa::Operand::Kind::immediate, .type = constant.type, .value = constant.bits};
}

/// All that it adds has the statement's position and source line, so that a fault names what the user wrote.
class Emitter {
 public:
  Emitter(ModuleContext& context, Text opcode, isa::SourceLine source)
      : context_(context), opcode_(opcode), source_(source) {}

  [[nodiscard]] Text opcode() const { return opcode_; }

  isa::Instruction& add(isa::Instruction instruction);
  /// Checks and adds an instruction that the user did not write. Its operands are as in a `WrittenInstruction`.
  isa::Instruction& add(const std::string& opcode, std::vector<isa::Operand> operands, Text on_behalf_of);
  /// Adds `opcode temporary, sources`, and returns the temporary.
  [[nodiscard]] isa::Operand compute(const std::string& opcode, isa::Type type, std::vector<isa::Operand> sources,
                                     Text on_behalf_of);
  /// A name that starts with `%$` is not listed by the debugger.
  [[nodiscard]] isa::Operand new_register(isa::Type type, std::string name = "%$temporary");

 private:
  ModuleContext& context_;
  Text opcode_;
  isa::SourceLine source_;
};

}  // namespace warpemu::frontend
