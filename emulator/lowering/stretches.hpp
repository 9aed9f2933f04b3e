// A stretch is a run of PTX instructions that the same lanes go through together, so one count serves them all.
//
// For an observer that watches marks, each starts with a `mark`, which no pass moves or removes. Its `immediate` is the
// index of its first instruction. Only that one can have a guard, whose predicate is then the mark's source.
#pragma once

#include "isa/module.hpp"

namespace warpemu::emulator {

/// Whether lanes may leave at the instruction, or be joined by others. A label and a guard start a stretch too.
[[nodiscard]] inline bool ends_stretch(const isa::Instruction& instruction) {
  const isa::Form& form = *instruction.form;
  return form.unit == isa::Unit::control || form.cooperation == isa::Cooperation::member_mask ||
         instruction.modifiers.has("sync");
}

}  // namespace warpemu::emulator
