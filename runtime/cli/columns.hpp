// Tables for a terminal.
#pragma once

#include <string>
#include <vector>

namespace warpemu::cli {

using Rows = std::vector<std::vector<std::string>>;

/// Lines with the cells flush left in columns. No row may be longer than the first.
[[nodiscard]] std::string in_columns(const Rows& rows);

}  // namespace warpemu::cli
