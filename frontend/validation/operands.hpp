// Checks operands against a form's rules, and gives them the shape that engines rely on.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/validation/instruction.hpp"
#include "isa/table/table.hpp"

namespace warpemu::frontend {

/// Empty when nothing is wrong.
using Verdict = std::optional<Complaint>;

/// An instruction and its surroundings.
struct Context : Surroundings {
  const isa::Match& match;
  std::string_view opcode;
  std::span<const std::string_view> operand_texts;
  std::vector<Complaint>& warnings;
  bool is_guarded = false;
};

/// Why operands do not suit a form. Of several forms, the one that got furthest has the say.
struct Mismatch {
  Complaint complaint;
  unsigned progress = 0;
};

[[nodiscard]] std::optional<Mismatch> check_operands(std::vector<isa::Operand>& operands, const Context& context);

/// Checks a register or constant alone. `text` is how it, or the operand around it, was written.
[[nodiscard]] Verdict check_value(isa::Operand& operand, const isa::OperandRule& rule, std::string_view text,
                                  const Context& context);

/// Where ptxas does not convert a floating-point constant to `type` but takes its bits, does the same, and warns if
/// that changes its value.
void take_as_bits(isa::Operand& constant, isa::Type type, std::string_view text, const Context& context);

/// Whether a register or parameter declared with one type can be used as another.
[[nodiscard]] bool can_hold(isa::Type declared, isa::Type used, bool may_be_wider);

/// Whether it is a `.param` that the body declares, as against one of the function's own parameters and results.
[[nodiscard]] bool is_for_calls(std::uint32_t variable, const Context& context);

[[nodiscard]] Verdict check_call(std::vector<isa::Operand>& operands, const Context& context);

/// Leaves the operands as frontend/validation/launches.hpp describes them.
[[nodiscard]] Verdict check_launch(std::vector<isa::Operand>& operands, const Context& context);

}  // namespace warpemu::frontend
