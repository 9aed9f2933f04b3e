// Working out how a table of numbers was saved, from its first rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/cli/formats/encoding.hpp"

namespace warpemu::cli {

struct Dialect {
  /// A space stands for any run of blanks.
  char separator = ',';
  /// A point or a comma; nothing where the numbers do not tell.
  std::optional<char> decimal_mark;
  /// Titles and headers lie above it.
  std::uint64_t first_line = 1;
  /// Empty columns on the left, and a column of row labels.
  std::size_t skipped_columns = 0;
  /// How many names the last line above the numbers has.
  std::size_t header_columns = 0;
  /// The number of the last column that it names.
  std::size_t last_named_column = 0;
  /// The header is a name short, and nothing shows whether the first column holds values or the rows' labels.
  bool may_have_labels = false;
};

[[nodiscard]] Dialect detect_dialect(const Utf8Text& text);

/// With either decimal mark, and with or without marks between thousands.
[[nodiscard]] bool is_number(std::string_view field);

/// A field with a decimal point and no marks between thousands. Refuses one that could be read in two ways.
[[nodiscard]] std::string plain_number(std::string_view field, const Dialect& dialect);

}  // namespace warpemu::cli
