// PNG images. Their shape is HEIGHTxWIDTH for grey, with a last dimension of 2, 3 or 4 for grey and alpha, RGB or RGBA.
#pragma once

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

[[nodiscard]] bool is_png(const File& file);

/// The samples as stored, `u8` or `u16`, with a palette looked up and no correction of gamma.
[[nodiscard]] Array read_png(const File& file);

/// Refuses a type or shape that is no image.
void check_image(const Array& array);

/// Unsigned 8 and 16 bits are samples, floats run from 0 to 1, and unsigned 32 bits are a pixel each, as an `uchar4`.
void write_png(const Array& array, OutputFile& out);

}  // namespace warpemu::cli
