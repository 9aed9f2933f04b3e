// What kernels print, kept to be compared.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warpemu::cli {

/// It stops at a limit, since an endless loop must not fill the memory.
inline void keep_output(std::string& output, std::string_view more) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  if (output.size() < most_bytes) output += more;
}

}  // namespace warpemu::cli
