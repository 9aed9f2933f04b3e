// Compiled code on disk. It is only ever a short cut: whatever goes wrong, the kernel is compiled again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpemu::emulator::jit {

/// An entry holds its whole key and a checksum, and appears by a rename, so neither a torn file nor another process can
/// make it give wrong code. A folder that others own or can write to is not used.
class Cache {
 public:
  /// Beyond `most_bytes`, the entries that were used longest ago go.
  Cache(std::filesystem::path folder, std::uint64_t most_bytes);

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

 private:
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
};

// The user's own cache, for this installation's compiler.
[[nodiscard]] std::optional<std::string> find_in_cache(const std::string& text);
void store_in_cache(const std::string& text, std::string_view image);

}  // namespace warpemu::emulator::jit
