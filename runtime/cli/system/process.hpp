// Finding and running other programs, never through a shell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpemu::cli {

/// A program and its arguments.
using Words = std::vector<std::string>;

/// As a shell finds it: in `PATH`, unless the name has a slash.
[[nodiscard]] std::optional<std::filesystem::path> find_program(const std::string& name);

/// Waits for the command, and says whether it succeeded. It reads nothing, and all its output goes to standard error.
[[nodiscard]] bool run_tool(const Words& command);

/// Replaces this process, so that signals, descriptors and the exit status are the program's own.
[[noreturn]] void become(const std::filesystem::path& program, const Words& arguments);
/// The same for an open file, which needs no name any more.
[[noreturn]] void become(int program, const Words& arguments);

/// A new, private folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For a forked child, whose parent will remove it.
  void leave() { path_.clear(); }

 private:
  std::filesystem::path path_;
};

}  // namespace warpemu::cli
