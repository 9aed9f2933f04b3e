// `warpemu run --log`: a line for each instruction, with its lanes and its results.
#pragma once

#include <memory>

#include "emulator/observers/observer.hpp"

namespace warpemu::debugger {

/// It prints on standard output, and numbers the lines as a session numbers its moments.
[[nodiscard]] std::unique_ptr<emulator::Observer> make_log();

}  // namespace warpemu::debugger
