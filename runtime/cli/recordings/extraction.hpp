// One recorded launch as a launch file.
#pragma once

#include <filesystem>

#include <warpemu/options.hpp>

#include "runtime/diff/recording/reader.hpp"

namespace warpemu::cli {

/// Makes `folder`, with a `launch.toml` that expects the recorded results, and the files that it names. It refuses a
/// folder that holds anything, and a launch that no launch file can describe.
void extract(const diff::Reader& reader, const diff::RecordedLaunch& launch, const Options& options,
             const std::filesystem::path& folder);

}  // namespace warpemu::cli
