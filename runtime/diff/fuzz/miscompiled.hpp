// What NVIDIA's compiler is known to get wrong, and random kernels therefore avoid. docs/fidelity.md has the evidence.
#pragma once

#include <optional>
#include <string_view>

#include "isa/table/table.hpp"

namespace warpemu::diff {

/// `text` is the instruction with its operands.
[[nodiscard]] bool is_miscompiled(const isa::Match& match, std::string_view text);
[[nodiscard]] bool loses_its_guard(const isa::Match& match);
/// Whether it is moved into a branch or a loop that some lanes skip, if its member mask is the constant -1.
[[nodiscard]] bool moves_under_full_mask(const isa::Match& match);
/// Whether it must not be given the most negative number.
[[nodiscard]] bool mishandles_least_number(const isa::Match& match);
/// Empty where any constant will do.
[[nodiscard]] std::optional<unsigned> largest_constant(const isa::Match& match, const isa::OperandRule& operand);

}  // namespace warpemu::diff
