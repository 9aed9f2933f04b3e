// Says why an opcode is not legal: it fits no form, or its form needs another version or target.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frontend/validation/instruction.hpp"
#include "isa/table/table.hpp"

namespace warpemu::frontend {

/// The likeliest mistake in an opcode that fits no form.
[[nodiscard]] Complaint explain_opcode(std::string_view opcode);

[[nodiscard]] bool is_met(const isa::Need& need, const isa::Header& header);

/// For a need that is not met. `subject` is what has the need, as the message should call it.
[[nodiscard]] Complaint explain_need(const isa::Need& need, const isa::Header& header, std::string_view subject,
                                     std::string_view where);

/// A piece of the module's text in quotes, on one line and of moderate length.
[[nodiscard]] std::string quoted(std::string_view text);

/// `.a, .b or .c`, cut short when there are many.
[[nodiscard]] std::string one_of(const isa::Words& words);

}  // namespace warpemu::frontend
