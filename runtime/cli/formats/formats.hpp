// Arrays in files: telling the format, reading and saving.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

enum class Format : std::uint8_t { npy, png, csv, tsv, text, raw };

struct DataFile {
  std::filesystem::path path;
  /// As the user named it. Without one, a .npy file is known by its content; then the extension decides, or else the
  /// content.
  std::optional<Format> format;
};

/// `[FORMAT:]PATH`. A relative path starts from `folder`.
[[nodiscard]] DataFile parse_data_file(std::string_view text, const std::filesystem::path& folder = {});

/// The file's values as `type`, which only .npy and PNG can do without.
[[nodiscard]] Array read_array(const DataFile& file, std::optional<Type> type);

/// Refuses what `save_array` could be foreseen to fail on. It reads no element.
void check_saveable(const Array& array, const DataFile& file);
void save_array(const Array& array, const DataFile& file);

}  // namespace warpemu::cli
