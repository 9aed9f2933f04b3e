// Reading a launch file, as docs/launch-files.md describes it.
#pragma once

#include <filesystem>

#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

/// The file's `[options]` change `options`. What it saves goes into `save_folder`, or if that is empty, beside it.
[[nodiscard]] Job read_launch_file(const std::filesystem::path& path, const Options& options,
                                   const std::filesystem::path& save_folder);

}  // namespace warpemu::cli
