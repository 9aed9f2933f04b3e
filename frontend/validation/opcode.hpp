// Says why an opcode fits no form.
#pragma once

#include <string_view>

#include "frontend/source/complaint.hpp"

namespace warpemu::frontend {

/// The likeliest mistake in an opcode that fits no form.
[[nodiscard]] Complaint explain_opcode(std::string_view opcode);

}  // namespace warpemu::frontend
