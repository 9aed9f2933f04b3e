// Guesses what a misspelt word was meant to be.
#pragma once

#include <span>
#include <string_view>

namespace warpemu::isa {

/// The candidate that the fewest slips of the hand separate from `word`. Empty when none is near.
[[nodiscard]] std::string_view closest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace warpemu::isa
