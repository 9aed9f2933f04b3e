// Text files in the encodings that editors and spreadsheets save.
#pragma once

#include <cstdint>

#include "runtime/cli/system/file.hpp"

namespace warpemu::cli {

/// Whether the file starts like text rather than like raw numbers.
[[nodiscard]] bool is_text(const File& file);

struct Utf8Text {
  File file;
  /// Past any byte order mark.
  std::uint64_t start = 0;
};

/// A converted copy, except that a large file in UTF-8 serves as it is, with whatever line ends it has.
[[nodiscard]] Utf8Text as_utf8(const File& file);

}  // namespace warpemu::cli
