// Checks that threads meet where they say that they do: at barriers, and in exchanges with a member mask.
#pragma once

#include "emulator/observers/sanitizer/checker.hpp"

namespace warpemu::emulator {

[[nodiscard]] std::unique_ptr<Checker> make_sync_checker(Findings& findings);

}  // namespace warpemu::emulator
