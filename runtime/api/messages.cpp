#include "runtime/api/messages.hpp"

#include <algorithm>

#include "frontend/source/decoding.hpp"
#include "isa/spelling.hpp"

namespace warpemu::internal {

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    if (frontend::is_control(c)) {
      shown += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      shown += c;
    }
  }
  return shown;
}

std::string abridge(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string shown;
  for (const char c : text) {
    if (shown.size() >= longest && !frontend::continues_character(c)) return shown + "...";
    shown += printable({&c, 1});
  }
  return shown;
}

std::string quote(std::string_view text) { return fmt::format("'{}'", abridge(text)); }

std::string list_names(std::span<const std::string_view> names) {
  constexpr std::size_t most = 24;
  std::string list;
  for (const std::string_view name : names.first(std::min(names.size(), most))) {
    list.append(list.empty() ? "" : ", ").append(name);
  }
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

std::optional<std::string> did_you_mean(std::string_view word, std::span<const std::string_view> known) {
  const auto is_completion = [&](std::string_view name) { return name.starts_with(word); };
  const std::string_view guess = std::ranges::count_if(known, is_completion) == 1
                                     ? *std::ranges::find_if(known, is_completion)
                                     : isa::closest(word, known);
  if (guess.empty()) return std::nullopt;
  return fmt::format("did you mean '{}'?", guess);
}

void refuse_unknown(std::string_view noun, std::string_view word, std::span<const std::string_view> known) {
  refuse("unknown {} {}; {}", noun, quote(word),
         did_you_mean(word, known).value_or("choose from " + list_names(known)));
}

}  // namespace warpemu::internal
