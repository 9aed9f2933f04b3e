// The page's files, which bundle.py builds into the program.
#pragma once

#include <span>
#include <string_view>

namespace warpemu::playground {

struct Asset {
  /// As in a URL: `/views/picture.js`.
  std::string_view path;
  std::string_view type;
  std::string_view contents;
};

[[nodiscard]] std::span<const Asset> assets();

}  // namespace warpemu::playground
