// Puts text and lists of modifiers into messages.
#pragma once

#include <string>
#include <string_view>

#include "isa/table/table.hpp"

namespace warpemu::frontend {

/// A piece of the module's text in quotes, on one line and of moderate length.
[[nodiscard]] std::string quoted(std::string_view text);

/// `.a, .b or .c`, cut short when there are many.
[[nodiscard]] std::string one_of(const isa::Words& words);

}  // namespace warpemu::frontend
