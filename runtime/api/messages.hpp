// The parts of which messages about bad input are made.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <warpemu/error.hpp>

#include "emulator/wording.hpp"

namespace warpemu::internal {

using emulator::counted;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

/// A user's text, with control characters escaped.
[[nodiscard]] std::string printable(std::string_view text);
/// The same, cut short if it is long.
[[nodiscard]] std::string abridge(std::string_view text);
/// The same, in quotes.
[[nodiscard]] std::string quote(std::string_view text);

/// `a, b, c`, cut short if there are very many.
[[nodiscard]] std::string list_names(std::span<const std::string_view> names);

/// `did you mean 'x'?`, if `word` is a slip away from one of `known`, or the start of just one.
[[nodiscard]] std::optional<std::string> did_you_mean(std::string_view word, std::span<const std::string_view> known);

/// Refuses `word` as no `noun` among `known`, suggesting the nearest or else listing them.
[[noreturn]] void refuse_unknown(std::string_view noun, std::string_view word, std::span<const std::string_view> known);

}  // namespace warpemu::internal
