// Reading a small file whole.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace warpemu::internal {

/// Throws `InputError`, which names the file and the cause, also for one over the limit.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t limit_mib);

}  // namespace warpemu::internal
