// Puts a syntax error into words.
#pragma once

#include "frontend/source/complaint.hpp"
#include "frontend/syntax/grammar.hpp"

namespace warpemu::frontend::syntax {

// In both, `code` runs from the start of the faulty statement to the end of the module.

/// Whether the statement is complete at the end of a line, but for its semicolon.
[[nodiscard]] bool lacks_semicolon(Text code, const Mismatch& mismatch);

[[nodiscard]] Complaint explain(Text code, const Mismatch& mismatch);

}  // namespace warpemu::frontend::syntax
