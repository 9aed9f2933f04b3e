// Files read and written a piece at a time. Every failure is an `InputError` that names the file and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace warpemu::cli {

/// How much of a file or a buffer is held in memory at a time.
inline constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

/// An open file with random access. Copies share it.
class File {
 public:
  /// For reading. What comes through a pipe is first gathered in a scratch file.
  [[nodiscard]] static File open(const std::filesystem::path& path);
  /// An empty, nameless file for data of roughly `expected_bytes`. Messages call it `name`.
  [[nodiscard]] static File scratch(std::string name, std::uint64_t expected_bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const;

  /// Fills all of `bytes`.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Up to `limit` bytes; fewer only at the end of the file.
  [[nodiscard]] std::string read_some(std::uint64_t offset, std::size_t limit) const;
  /// Refuses a file over the limit.
  [[nodiscard]] std::string read_all(unsigned limit_mib) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void append(std::span<const std::byte> bytes) { write(size(), bytes); }

 private:
  File(int descriptor, std::string name);

  std::shared_ptr<const int> descriptor_;
  std::string name_;
};

/// A file being written. It takes the place of any old one only in `commit`, so a failure loses nothing.
class OutputFile {
 public:
  /// Refuses early a path that could not be written.
  static void check(const std::filesystem::path& path);

  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  std::filesystem::path path_;
  /// The path with its links followed, and the new file beside it. Both are empty for a device or a pipe.
  std::filesystem::path target_;
  std::string draft_;
  int descriptor_ = -1;
};

/// Writes everything to a descriptor. Returns 0, or else the `errno` of the failure.
[[nodiscard]] int write_all(int descriptor, std::span<const std::byte> bytes) noexcept;

}  // namespace warpemu::cli
