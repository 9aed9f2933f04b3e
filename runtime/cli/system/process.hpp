// Finding and running other programs, never through a shell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpemu::cli {

/// A program and its arguments.
using Words = std::vector<std::string>;

/// As `execve` takes them. They point into `words`.
[[nodiscard]] std::vector<char*> as_argv(const Words& words);

/// As a shell finds it: in `PATH`, unless the name has a slash.
[[nodiscard]] std::optional<std::filesystem::path> find_program(const std::string& name);

/// Waits for the command, and says whether it succeeded. It reads nothing, and all its output goes to standard error.
/// It gets a `TMPDIR` of its own, since a compiler that is stopped leaves files there.
[[nodiscard]] bool run_tool(const Words& command);

/// Replaces this process, so that signals, descriptors and the exit status are the program's own.
[[noreturn]] void become(const std::filesystem::path& program, const Words& arguments);
/// The same for an open file, which needs no name any more.
[[noreturn]] void become(int program, const Words& arguments);

}  // namespace warpemu::cli
