// Files that are written whole or not at all. Every failure is an `InputError` that names the file and the cause.
#pragma once

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace warpemu::internal {

/// A file being written. It takes the place of any old one only in `commit`, so a failure loses nothing.
class OutputFile {
 public:
  /// Refuses early a path that could not be written.
  static void check(const std::filesystem::path& path);
  /// For a signal handler that ends the program. As a rule there is nothing to do, since a draft has no name.
  static void remove_draft() noexcept;

  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  void open_draft();
  /// Calls `create` with new names beside the target until one is free. Says whether it succeeded.
  template <class Create>
  bool name_draft(const Create& create);
  void forget_draft();

  std::filesystem::path path_;
  /// The path with its links followed, and the name of the new file beside it. Both are empty for a device or a pipe.
  std::filesystem::path target_;
  std::string draft_;
  int descriptor_ = -1;
};

[[noreturn]] void cannot(std::string_view action, const std::filesystem::path& path, int error = errno);

/// Repeats a system call that a signal broke off.
template <class Call>
auto retry(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Writes everything to a descriptor. Returns 0, or else the `errno` of the failure.
[[nodiscard]] int write_all(int descriptor, std::span<const std::byte> bytes) noexcept;

}  // namespace warpemu::internal
