// Holds the version and target that a form needs against those of a module.
#pragma once

#include <string_view>

#include "frontend/source/complaint.hpp"
#include "isa/module.hpp"
#include "isa/table/table.hpp"

namespace warpemu::frontend {

[[nodiscard]] bool is_met(const isa::Need& need, const isa::Header& header);

/// For a need that is not met. `subject` is what has the need, as the message should call it.
[[nodiscard]] Complaint explain_need(const isa::Need& need, const isa::Header& header, std::string_view subject,
                                     std::string_view where);

}  // namespace warpemu::frontend
