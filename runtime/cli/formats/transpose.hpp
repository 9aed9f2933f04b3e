// Reordering a file from Fortran's layout to C's.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

/// A scratch file with the items that lie in `file` from `offset` on in column-major order. Memory use is bounded.
[[nodiscard]] File to_row_major(const File& file, std::uint64_t offset, const Shape& shape, std::size_t item_bytes);

}  // namespace warpemu::cli
