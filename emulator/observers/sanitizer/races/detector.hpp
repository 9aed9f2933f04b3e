// Finds accesses that nothing orders under the PTX memory model, whichever of them ran first.
#pragma once

#include <memory>

#include "emulator/observers/sanitizer/checker.hpp"

namespace warpemu::emulator {

[[nodiscard]] std::unique_ptr<Checker> make_race_detector(Findings& findings);

}  // namespace warpemu::emulator
