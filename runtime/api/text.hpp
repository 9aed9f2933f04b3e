// Evening out the ways in which users write the same thing.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::internal {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace warpemu::internal
