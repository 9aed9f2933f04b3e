// Why no PTX can be had from an image.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace warpemu::frontend {

/// Its message also says what to do about it, in lines that start with `note: `.
class ImageError : public std::runtime_error {
 public:
  /// An image past one of the limits counts as damaged.
  enum class Kind : std::uint8_t { damaged, no_ptx, wrong_architecture };

  ImageError(Kind cause, const std::string& message) : std::runtime_error(message), kind(cause) {}

  Kind kind;
};

}  // namespace warpemu::frontend
