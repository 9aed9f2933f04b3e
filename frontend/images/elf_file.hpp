// The sections of a 64-bit ELF file: a cubin, or a host's program, library or object.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace warpemu::frontend {

/// A view of the bytes that it is given. Damage is an `ImageError`.
class ElfFile {
 public:
  static constexpr std::string_view magic = "\177ELF";

  struct Section {
    std::string_view name;
    std::string_view bytes;
  };

  explicit ElfFile(std::string_view bytes);

  /// How far the file that starts at `address` says that it reaches.
  [[nodiscard]] static std::size_t size_at(const char* address);

  [[nodiscard]] bool is_cubin() const { return is_cubin_; }
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  /// Empty when there is none of that name.
  [[nodiscard]] std::string_view section(std::string_view name) const;
  /// The strings of the dynamic entries with that tag, such as `DT_NEEDED`.
  [[nodiscard]] std::vector<std::string_view> dynamic_strings(std::int64_t tag) const;

 private:
  bool is_cubin_ = false;
  std::vector<Section> sections_;
};

}  // namespace warpemu::frontend
