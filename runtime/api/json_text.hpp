// The pieces of JSON that the tools' reports share.
#pragma once

#include <string>

#include <fmt/core.h>

#include "emulator/observers/json_string.hpp"
#include "emulator/observers/labels.hpp"

namespace warpemu::internal {

template <class Range, class Show>
[[nodiscard]] std::string json_array(const Range& elements, const Show& show) {
  std::string json = "[";
  for (const auto& element : elements) json += (json.size() > 1 ? "," : "") + show(element);
  return json + ']';
}

[[nodiscard]] inline std::string json_of_point(const isa::Extent& point) {
  return fmt::format("[{},{},{}]", point[0], point[1], point[2]);
}

[[nodiscard]] inline std::string json_of_place(const emulator::SourcePlace& place) {
  if (place.file.empty()) return "null";
  return fmt::format(R"({{"file":{},"line":{}}})", emulator::json_string(place.file), place.line);
}

}  // namespace warpemu::internal
