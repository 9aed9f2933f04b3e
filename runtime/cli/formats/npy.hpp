// NumPy's .npy files.
#pragma once

#include <optional>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

[[nodiscard]] bool is_npy(const File& file);
/// Refuses a .npz archive, whatever its name, and says how to get at its arrays.
void check_not_npz(const File& file);

/// Versions 1 to 3, in either byte order and either memory order. A complex number is a last dimension of 2.
/// `wanted` names the type of what NumPy only knows as bytes, which is how it saves a bfloat16.
[[nodiscard]] Array read_npy(const File& file, std::optional<Type> wanted);

/// A `b` type is saved as unsigned, and a float that NumPy lacks as the `f32` of the same value.
void write_npy(const Array& array, OutputFile& out);

}  // namespace warpemu::cli
