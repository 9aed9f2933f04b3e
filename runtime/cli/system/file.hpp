// Files read and written a piece at a time. Every failure is an `InputError` that names the file and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "runtime/api/output_file.hpp"

namespace warpemu::cli {

using internal::OutputFile;
using internal::write_all;
using internal::write_file;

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
  [[nodiscard]] const internal::Descriptor& descriptor() const { return *descriptor_; }
  [[nodiscard]] std::uint64_t size() const;

  /// Fills all of `bytes`.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Up to `limit` bytes; fewer only at the end of the file.
  [[nodiscard]] std::string read_some(std::uint64_t offset, std::size_t limit) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void append(std::span<const std::byte> bytes) { write(size(), bytes); }

 private:
  File(internal::Descriptor descriptor, std::string name);

  std::shared_ptr<const internal::Descriptor> descriptor_;
  std::string name_;
};

}  // namespace warpemu::cli
