// Files that are written whole or not at all. Every failure is an `InputError` that names the file and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "emulator/draft_file.hpp"
#include "runtime/api/descriptor.hpp"

namespace warpemu::internal {

/// A file being written. It takes the place of any old one only in `commit`, so a failure loses nothing. A device, a
/// pipe or a descriptor of the process, such as `/dev/stdout`, gets the bytes as they come.
class OutputFile {
 public:
  /// Refuses early a path that could not be written.
  static void check(const std::filesystem::path& path);

  /// The absolute name, without links, of the file that would be made or replaced. Nothing for a stream.
  [[nodiscard]] static std::optional<std::filesystem::path> target_of(const std::filesystem::path& path);

  explicit OutputFile(std::filesystem::path path);

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  [[nodiscard]] int descriptor() const { return draft_ ? draft_->descriptor() : stream_.number(); }

  std::filesystem::path path_;
  /// One or the other.
  std::optional<emulator::DraftFile> draft_;
  Descriptor stream_;
};

/// All of an `OutputFile` at once.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace warpemu::internal
