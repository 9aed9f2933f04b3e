// Who last wrote some elements of a job's buffers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/cli/job/workspace.hpp"

namespace warpemu::cli {

struct ElementName {
  std::string buffer;
  std::uint64_t index = 0;
};

/// Runs the job on the emulator once more. For each element: the thread, the line and the instruction, or what else
/// there is to say, as indented lines.
[[nodiscard]] std::vector<std::string> find_writers(Job job, const Addresses& addresses,
                                                    const std::vector<ElementName>& elements);

}  // namespace warpemu::cli
