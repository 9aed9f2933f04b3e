// Opening and reading a user's files. Every failure is an `InputError` that names the file and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "runtime/api/descriptor.hpp"

namespace warpemu::internal {

inline constexpr std::size_t largest_ptx_mib = 1024;
/// For what people write by hand, such as a launch file.
inline constexpr std::size_t largest_text_mib = 16;

/// A pipe can be read only once, and opening one waits for its writer.
enum class Pipes : std::uint8_t { accepted, refused };

/// A file, a pipe or a terminal that is open for reading. Folders are refused, and so are devices, which may never end.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path, Pipes pipes = Pipes::accepted);

  /// Whether it can be read at any offset.
  [[nodiscard]] bool is_regular() const { return is_regular_; }
  /// Zero unless it is regular.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Descriptor release() && { return std::move(descriptor_); }

  /// Hands all of it to `take`, in pieces, unless it is over the limit.
  void read_pieces(std::size_t limit_mib, const std::function<void(std::string_view)>& take) const;

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
  bool is_regular_ = false;
  std::uint64_t size_ = 0;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t limit_mib,
                                    Pipes pipes = Pipes::accepted);
/// In UTF-8 with plain line ends, however it was saved.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path, std::size_t limit_mib = largest_text_mib,
                                         Pipes pipes = Pipes::accepted);

}  // namespace warpemu::internal
