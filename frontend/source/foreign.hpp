// Recognises the files that are given in place of PTX by mistake.
#pragma once

#include <optional>
#include <string_view>

#include "frontend/diagnostic.hpp"
#include "frontend/source/source.hpp"

namespace warpemu::frontend {

/// An error that says what the file is instead of PTX. `source` is made from `bytes`.
[[nodiscard]] std::optional<Diagnostic> recognise_foreign_file(std::string_view bytes, const Source& source);

}  // namespace warpemu::frontend
