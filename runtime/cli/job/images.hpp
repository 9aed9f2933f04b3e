// The textures and surfaces of a launch file.
#pragma once

#include <array>
#include <string_view>

#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

class Node;

// Each in the order of its enumeration in `Sampling`.
inline constexpr auto filter_names = std::to_array<std::string_view>({"point", "linear"});
inline constexpr auto address_names = std::to_array<std::string_view>({"wrap", "clamp", "mirror", "border"});

/// An entry of `[textures]` or of `[surfaces]`.
[[nodiscard]] ImageDeclaration read_image(const Node& table, bool is_texture);

/// `contents` gives the buffer's type and shape.
[[nodiscard]] Image make_image(const ImageDeclaration& declaration, const Buffer& buffer, const Array& contents);

/// Makes a `.texref` or `.surfref` variable stand for the image.
void bind(const Image& image, Buffer variable);

}  // namespace warpemu::cli
