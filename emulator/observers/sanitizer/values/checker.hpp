// Follows undefined bits through registers and memory, and reports them where they matter.
#pragma once

#include "emulator/observers/sanitizer/checker.hpp"

namespace warpemu::emulator {

[[nodiscard]] std::unique_ptr<Checker> make_value_checker(Findings& findings);

}  // namespace warpemu::emulator
