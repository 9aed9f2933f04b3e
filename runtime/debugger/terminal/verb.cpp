#include "runtime/debugger/terminal/verb.hpp"

#include <algorithm>

namespace warpemu::debugger {

std::string_view take_word(std::string_view& arguments) {
  const std::string_view word = arguments.substr(0, arguments.find_first_of(" \t"));
  arguments = cli::trim(arguments.substr(word.size()));
  return word;
}

std::uint64_t read_number(std::string_view text, std::string_view what, std::uint64_t most) {
  const std::optional<std::uint64_t> number = cli::to_count(text);
  if (text.empty()) cli::refuse("expected {}", what);
  if (!number || *number > most) cli::refuse("expected {}, not {}", what, cli::quote(text));
  return *number;
}

std::uint64_t read_count(std::string_view text) {
  const std::uint64_t count = text.empty() ? 1 : read_number(text, "a count", UINT64_MAX);
  if (count == 0) cli::refuse("a count must be 1 or more");
  return count;
}

Place place_in_language(const Terminal& terminal, const Site& site) {
  if (terminal.language == Language::ptx) return ptx_place(site);
  // A function's first instructions often have no line.
  const std::vector<isa::Instruction>& body = site.function->body;
  const isa::Instruction* const end = body.data() + body.size();
  for (Site next = site; next.instruction != nullptr && next.instruction != end; ++next.instruction) {
    const std::vector<Place> places = own_places(terminal.session.module(), next);
    if (!places.empty()) return places.back();
  }
  return ptx_place(site);
}

std::vector<Site> read_location(const Terminal& terminal, std::string_view location) {
  const isa::Module& module = terminal.session.module();
  if (location.empty()) cli::refuse("expected a line, a label or a function");
  const bool is_source_line = terminal.language == Language::cuda && std::ranges::all_of(location, cli::is_digit);
  if (!is_source_line) return find_sites(module, location);
  return find_sites(module, fmt::format("{}:{}", place_in_language(terminal, terminal.site()).file, location));
}

}  // namespace warpemu::debugger
