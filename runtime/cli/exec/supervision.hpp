// Staying behind while a program runs under the sanitizer, to gather what it and its children find.
#pragma once

#include <warpemu/options.hpp>

namespace warpemu::cli {

/// Without the sanitizer it does nothing. Otherwise it returns in a child process, which is to become the program. This
/// process waits for that, writes the files of findings, and ends as the child did, but with 1 for 0 after a finding.
void supervise(const Options& options);

}  // namespace warpemu::cli
