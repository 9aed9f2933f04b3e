// Any bytes as a string of JSON.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::emulator {

/// In quotes, and in plain ASCII, whatever bytes the text has.
[[nodiscard]] std::string json_string(std::string_view text);

}  // namespace warpemu::emulator
