// A command of the debugger, and the reading of its arguments.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/cli/error.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/debugger/terminal/terminal.hpp"

namespace warpemu::debugger {

struct Verb {
  /// What its arguments are, as far as completion and the refusal of stray ones need to know.
  enum class Takes : std::uint8_t { nothing, text, scope, location, expression, language, command };

  /// `break`, or `info warps`. Any start of a word will do that no other has.
  std::string_view name;
  /// Further names, with spaces between. They come before the starts of other words.
  std::string_view aliases;
  std::string_view syntax;
  std::string_view help;
  Takes takes = Takes::nothing;
  void (*run)(Terminal& terminal, std::string_view arguments) = nullptr;
  /// Whether an empty line runs it again.
  bool repeats = false;
};

[[nodiscard]] std::vector<Verb> moving_verbs();
[[nodiscard]] std::vector<Verb> breaking_verbs();
[[nodiscard]] std::vector<Verb> focusing_verbs();
[[nodiscard]] std::vector<Verb> inspecting_verbs();

/// Takes the first word off the arguments. Empty if there is none.
std::string_view take_word(std::string_view& arguments);
/// Refuses any other text as not being `what`, such as "a lane".
[[nodiscard]] std::uint64_t read_number(std::string_view text, std::string_view what, std::uint64_t most = UINT32_MAX);
/// 1 for an empty text.
[[nodiscard]] std::uint64_t read_count(std::string_view text);

/// As `find_sites`, except that in CUDA a bare line is one of the file that the focus is in.
[[nodiscard]] std::vector<Site> read_location(const Terminal& terminal, std::string_view location);
/// Where an instruction is in the terminal's language.
[[nodiscard]] Place place_in_language(const Terminal& terminal, const Site& site);

}  // namespace warpemu::debugger
