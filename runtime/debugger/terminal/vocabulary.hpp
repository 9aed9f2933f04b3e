// All the debugger's commands: finding one by a start of its name, their help, and completion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/debugger/terminal/verb.hpp"

namespace warpemu::debugger {

/// Takes the command's name off the line. Refuses one that is unknown or ambiguous.
[[nodiscard]] const Verb& take_verb(std::string_view& line);

/// As `LineEditor::Completer`.
[[nodiscard]] std::vector<std::string> complete(const Terminal& terminal, std::string_view start);

}  // namespace warpemu::debugger
