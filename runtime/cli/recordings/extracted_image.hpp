// A recorded texture or surface in the terms of a launch file.
#pragma once

#include <span>
#include <string>

#include "emulator/memory/texture_object.hpp"
#include "runtime/diff/recording/recording.hpp"

namespace warpemu::cli {

/// The keys of its table, but for the buffer. Refuses an image that a launch file cannot describe.
[[nodiscard]] std::string image_keys(const emulator::TextureObject& object);

/// Its texels without padding, from memory that starts where the image does. Refuses memory that is too short.
[[nodiscard]] diff::Bytes packed_texels(const isa::texture::Image& image, std::span<const std::byte> memory);

}  // namespace warpemu::cli
