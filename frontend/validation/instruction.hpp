// Checks one instruction against the instruction table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "frontend/source/complaint.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

/// An instruction whose names are resolved but which is not yet known to be legal.
///
/// Operands are as written, with these of their fields set: `kind`, `index`, `value`, `negated`, `selector` and
/// `elements`. A register's `type` is its declared one. An immediate's is that of its constant expression: `s64`,
/// `u64`, `f64`, or `f32` for a lone `0f` literal. `x[3]` and `x+8` are a variable with its byte offset.
struct WrittenInstruction {
  /// The mnemonic with its modifiers, `ld.global.f32`. This and `operand_texts` point into the module's text.
  std::string_view opcode;
  std::vector<isa::Operand> operands;
  std::vector<std::string_view> operand_texts;
  bool is_guarded = false;
};

/// Where an instruction stands.
struct Surroundings {
  /// The header, and everything declared so far.
  const isa::Module& module;
  /// Its declarations are complete up to the instruction, as are the target lists and prototypes that it names.
  const isa::Function& function;
  /// Of the `.param` variables in scope, those with a lower index are the function's own results and parameters.
  std::uint32_t end_of_parameters;
};

/// Finds the instruction's form, checks its operands and gives it the shape that `isa::Instruction` describes. The
/// caller fills in the guard and positions. Returns nothing when it adds an error to `complaints`.
[[nodiscard]] std::optional<isa::Instruction> check_instruction(WrittenInstruction written,
                                                                const Surroundings& surroundings,
                                                                std::vector<Complaint>& complaints);

}  // namespace warpemu::frontend
