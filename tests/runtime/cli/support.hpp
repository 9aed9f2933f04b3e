// Arrays and files as plain text, for short tests.
#pragma once

#include <string>
#include <string_view>

#include "runtime/cli/arrays/array.hpp"

namespace warpemu::cli {

/// `2x2: 1 2 3 4`
inline std::string show(const Array& array) {
  std::string text = format_shape(array.shape) + ":";
  for_each_chunk(array, [&](std::uint64_t, Elements elements) {
    for (std::size_t i = 0; i < elements.size(); ++i) text += " " + format_element(array.type, elements[i]);
  });
  return text;
}

inline File file_of(std::string_view bytes) {
  File file = File::scratch("file", 0);
  file.append(std::as_bytes(std::span(bytes)));
  return file;
}

}  // namespace warpemu::cli
