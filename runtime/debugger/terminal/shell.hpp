// The debugger's commands as lines of text, typed or from a script.
#pragma once

#include "runtime/cli/status.hpp"

namespace warpemu::cli {
struct Job;
}

namespace warpemu::debugger {

/// Takes commands from standard input until `quit` or its end. Throws what `warpemu run` refuses.
[[nodiscard]] cli::Status debug(const cli::Job& job, bool quiet);

}  // namespace warpemu::debugger
