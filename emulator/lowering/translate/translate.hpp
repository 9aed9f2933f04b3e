// From PTX's instructions to lowered operations, a family a file.
#pragma once

#include "emulator/lowering/translate/builder.hpp"

namespace warpemu::emulator {

[[nodiscard]] ir::Function translate_function(ProgramBuilder& program, const isa::Function& source);

/// Emits operations that engines run directly, if the instruction is one of the common forms that have them.
[[nodiscard]] bool translate_common_form(Builder& builder, const isa::Instruction& instruction);

[[nodiscard]] ir::Value read_special(Builder& builder, const isa::Operand& operand);
/// The generic address of address 0 of a space.
[[nodiscard]] ir::Value generic_origin(Builder& builder, isa::Space space);
void translate_mov(Builder& builder, const isa::Instruction& instruction);
void translate_cvta(Builder& builder, const isa::Instruction& instruction);

void translate_load(Builder& builder, const isa::Instruction& instruction);
void translate_store(Builder& builder, const isa::Instruction& instruction);
void translate_atomic(Builder& builder, const isa::Instruction& instruction);

/// Decides where the function's variables live, reserves its local memory and receives its parameters.
void translate_entry(Builder& builder);
void translate_call(Builder& builder, const isa::Instruction& instruction);
/// The operation that leaves the function, with its results.
[[nodiscard]] ir::Op make_return(Builder& builder);

}  // namespace warpemu::emulator
