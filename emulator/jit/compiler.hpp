// The way to LLVM, which lives in a program of its own, `warpemu-jit`.
//
// In a user's process it would meet the LLVMs of Numba, Triton and PoCL, take more memory than all the rest, and hold
// up `exit` until it had finished. A separate process is simply left behind, and can run at the lowest priority.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace warpemu::emulator::jit {

/// Where the program is, beside this library or executable; empty if it is not installed.
[[nodiscard]] const std::optional<std::filesystem::path>& compiler_path();

/// Gives an image for `Code`, and leaves it in the cache; or nothing, if the compiler gave up. Throws
/// `std::runtime_error`.
[[nodiscard]] std::string compile(const std::string& text);

enum class Urgency : std::uint8_t {
  /// Only in time that nothing else wants.
  idle,
  urgent,
};

/// Runs `work` on a thread in the background, after earlier work of that urgency. A compiler that it calls inherits its
/// priority. The process may end at any point of it.
void in_background(Urgency urgency, std::function<void()> work);

}  // namespace warpemu::emulator::jit
