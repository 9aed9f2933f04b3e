#include "runtime/cli/job/job.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

// In the order of `Fault::Kind`.
constexpr auto fault_names = std::to_array<std::string_view>(
    {"illegal-address", "misaligned-address", "illegal-instruction", "trap", "assertion", "stack-overflow", "deadlock",
     "timeout", "interrupted", "unsupported", "out-of-memory", "uncorrectable-ecc"});
static_assert(fault_names.size() == static_cast<std::size_t>(Fault::Kind::uncorrectable_ecc) + 1);

}  // namespace

bool Launch::mentions(std::string_view name) const {
  return std::ranges::any_of(arguments, [&](const Text& one) { return one.text.find(name) != std::string::npos; });
}

Selection parse_selection(std::string_view text, const Origin& origin) {
  const Cut name = cut(text, '[');
  Selection selection{.text = std::string(trim(text)), .name = std::string(name.head), .origin = origin};
  if (!name.found) return selection;

  const Cut range = cut(name.tail.substr(0, name.tail.size() - 1), ':');
  selection.first = range.found && range.head.empty() ? 0 : to_count(range.head);
  selection.end = to_count(range.tail);
  if (!name.tail.ends_with(']') || !selection.first || (!range.tail.empty() && !selection.end)) {
    origin.fail(fmt::format("{} is not a range of elements such as {}[10:20]", quote(text), name.head));
  }
  if (!range.found) selection.end = *selection.first + 1;
  return selection;
}

void check_buffer_name(std::string_view name) {
  const bool is_word = std::ranges::all_of(lower_case(name), [](char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_' || c == '-' || c == '$' || (c & 0x80) != 0;
  });
  if (name.empty() || !is_word || is_digit(name[0]) || name[0] == '-') {
    refuse("{} cannot name a buffer: use letters, digits, '_' and '-', and start with a letter", quote(name));
  }
  if (classify_literal(name) != Literal::none) refuse("{} cannot name a buffer: it is a value", quote(name));
}

Dim3 to_dim3(std::span<const std::uint64_t> extents, std::uint32_t rest) {
  if (extents.empty() || extents.size() > 3) refuse("expected one to three numbers, for x, y and z");
  std::array xyz{rest, rest, rest};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] > std::numeric_limits<std::uint32_t>::max()) refuse("{} is too large", extents[axis]);
    xyz.at(axis) = static_cast<std::uint32_t>(extents[axis]);
  }
  return {xyz[0], xyz[1], xyz[2]};
}

std::string_view name_of(Fault::Kind kind) { return fault_names.at(static_cast<std::size_t>(kind)); }

Fault::Kind fault_kind(std::string_view name) {
  const auto* found = std::ranges::find(fault_names, name);
  if (found == fault_names.end()) refuse_unknown("fault kind", name, fault_names);
  return static_cast<Fault::Kind>(found - fault_names.begin());
}

}  // namespace warpemu::cli
