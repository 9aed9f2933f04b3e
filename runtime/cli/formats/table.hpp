// Numbers as text: CSV, and values separated by tabs, semicolons or blanks.
#pragma once

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

/// Rows and columns, or one dimension where there is only one of either, or where blank-separated rows are uneven.
[[nodiscard]] Array read_table(const File& file, Type type);

/// A line for each run of the last dimension; for an array of one dimension, a line for each value.
void write_table(const Array& array, char separator, OutputFile& out);

}  // namespace warpemu::cli
