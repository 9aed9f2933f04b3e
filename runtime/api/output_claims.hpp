// Keeping what a command writes off what a user would miss.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <warpemu/options.hpp>

namespace warpemu::internal {

/// How a recording starts. As in a PNG file, the odd bytes show when a transfer has taken the file for text.
inline constexpr std::string_view recording_magic = "\x89WARPREC\r\n\x1a\n";

/// The files that one command is to write. Someone who takes an option for a flag must not lose the file that follows
/// it.
class OutputClaims {
 public:
  enum class Content : std::uint8_t { other, recording };

  /// No later claim may name it.
  void protect(std::filesystem::path input);

  /// Throws `InputError`, which names the `writer`, for a source, a program, a recording that is not to give way to
  /// another, and a file that is protected or claimed. An empty path passes, and so does a stream such as
  /// `/dev/stdout`.
  void claim(std::string_view writer, const std::filesystem::path& path, Content content = Content::other);
  /// The same for the files of all tools.
  void claim(const Options& options);

 private:
  std::vector<std::filesystem::path> inputs_;
  std::map<std::filesystem::path, std::string> writers_;
};

}  // namespace warpemu::internal
