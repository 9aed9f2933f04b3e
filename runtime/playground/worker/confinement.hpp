// Keeping a worker from the user's files, with Linux's Landlock.
#pragma once

#include <filesystem>
#include <vector>

namespace warpemu::playground {

/// Files, or folders with all that is below them. Those that do not exist are skipped.
struct Reach {
  /// Programs there may be run too.
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
};

[[nodiscard]] bool can_confine();

/// For good, and for all threads and programs that this thread starts. False if Linux cannot do it.
[[nodiscard]] bool confine(const Reach& reach);

}  // namespace warpemu::playground
