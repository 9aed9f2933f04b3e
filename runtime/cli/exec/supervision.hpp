// Staying behind while a program runs, to gather what it and its children leave.
#pragma once

#include <optional>

#include <warpemu/options.hpp>

#include "runtime/cli/status.hpp"

namespace warpemu::cli {

/// Returns nothing in a new child process. This one passes signals on to it, and gets its status as `waitpid` gives it.
/// It must have no other thread, which would take those signals.
[[nodiscard]] std::optional<int> fork_and_wait();
[[noreturn]] void end_as_child_did(int status, Status for_success = Status::success);

/// Without the sanitizer it does nothing. Otherwise it returns in a child process, which is to become the program. This
/// process waits for that, writes the files of findings, and ends as the child did, but with 1 for 0 after a finding.
void supervise(const Options& options);

}  // namespace warpemu::cli
