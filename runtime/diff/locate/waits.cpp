#include "runtime/diff/locate/waits.hpp"

#include <algorithm>
#include <span>

#include "runtime/diff/locate/values.hpp"

namespace warpemu::diff {
namespace {

using isa::Instruction;

/// Anything longer does work of its own.
constexpr std::size_t longest_wait = 32;

bool polls(const Instruction& instruction) {
  const auto has_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return instruction.modifiers.has(word); });
  };
  return is_any_of(instruction, {"nanosleep"}) || (is_any_of(instruction, {"atom"}) && has_any({"cas", "exch"})) ||
         (is_any_of(instruction, {"ld"}) && has_any({"volatile", "relaxed", "acquire"})) ||
         (is_any_of(instruction, {"mbarrier"}) && has_any({"try_wait", "test_wait"}));
}

bool leaves_a_trace(const Instruction& instruction) {
  return is_any_of(instruction, {"st", "red", "call", "bar", "barrier"});
}

}  // namespace

std::vector<bool> find_waits(const isa::Function& function) {
  std::vector<bool> waits(function.body.size());
  for (std::size_t end = 1; end <= function.body.size(); ++end) {
    const Instruction& last = function.body[end - 1];
    if (!is_any_of(last, {"bra"}) || last.operands.front().kind != isa::Operand::Kind::label) continue;
    const std::size_t start = function.labels[last.operands.front().index].instruction;
    if (start >= end || end - start > longest_wait) continue;
    const std::span loop = std::span(function.body).subspan(start, end - start);
    if (!std::ranges::any_of(loop, polls) || std::ranges::any_of(loop, leaves_a_trace)) continue;
    for (std::size_t at = start; at < end; ++at) waits[at] = true;
  }
  return waits;
}

}  // namespace warpemu::diff
