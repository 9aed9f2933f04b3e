// Checks what the machine's own bounds cannot: each variable's limits, and the lives of allocations.
#pragma once

#include "emulator/observers/sanitizer/checker.hpp"

namespace warpemu::emulator {

[[nodiscard]] std::unique_ptr<Checker> make_memory_checker(Findings& findings);

}  // namespace warpemu::emulator
