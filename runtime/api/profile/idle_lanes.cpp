#include "runtime/api/profile/idle_lanes.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

using enum Counter;

struct Span {
  std::size_t begin;
  std::size_t end;
};

std::optional<std::size_t> target_of(const isa::Function& function, std::size_t at) {
  const isa::Instruction& instruction = function.body[at];
  if (instruction.form->mnemonic != "bra") return std::nullopt;
  return function.labels[instruction.operands.front().index].instruction;
}

/// Where the lanes that part at a branch run apart: in its loop, in its `then` and `else`, or in all that follows.
Span span_of(const isa::Function& function, std::size_t branch) {
  const std::optional<std::size_t> target = target_of(function, branch);
  if (!target) return {branch + 1, function.body.size()};
  if (*target <= branch) return {*target, branch + 1};
  const bool has_else = !function.body[*target - 1].guard;
  return {branch + 1, std::max(*target, has_else ? target_of(function, *target - 1).value_or(0) : 0)};
}

/// The branches around an instruction share its idle lanes by how often each has split a warp. Returns what lies
/// around none, as in a function that some lanes call.
double blame_within(const emulator::FunctionCounts& function, double whole_warp,
                    std::map<const isa::Instruction*, double>& blame) {
  const std::vector<Counts>& counts = function.instructions;
  std::vector<std::int64_t> steps_in_splits(counts.size() + 1);
  std::map<std::size_t, Span> spans;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const auto splits = static_cast<std::int64_t>(counts[at][divergent_branches]);
    if (splits == 0) continue;
    const Span span = spans[at] = span_of(*function.source, at);
    steps_in_splits[span.begin] += splits;
    steps_in_splits[span.end] -= splits;
  }

  double unexplained = 0;
  std::vector<double> idle_a_split_before(counts.size() + 1);
  std::int64_t splits = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    splits += steps_in_splits[at];
    const double idle = std::max(static_cast<double>(counts[at][warp_instructions]) -
                                     (static_cast<double>(counts[at][thread_instructions]) / whole_warp),
                                 0.0);
    if (splits == 0) unexplained += idle;
    idle_a_split_before[at + 1] = idle_a_split_before[at] + (splits != 0 ? idle / static_cast<double>(splits) : 0);
  }
  for (const auto& [at, span] : spans) {
    blame[&function.source->body[at]] = static_cast<double>(counts[at][divergent_branches]) *
                                        (idle_a_split_before[span.end] - idle_a_split_before[span.begin]);
  }
  return unexplained;
}

}  // namespace

std::map<const isa::Instruction*, double> blame_idle_lanes(const emulator::KernelCounts& kernel) {
  // The lanes that the block's shape leaves out are no branch's fault.
  const double whole_warp = ratio(kernel.threads, kernel.warps);
  std::map<const isa::Instruction*, double> blame;
  double unexplained = 0;
  for (const emulator::FunctionCounts& function : kernel.functions) {
    unexplained += blame_within(function, whole_warp, blame);
  }
  for (const emulator::FunctionCounts& function : kernel.functions) {
    for (std::size_t at = 0; at < function.instructions.size(); ++at) {
      const std::uint64_t splits = function.instructions[at][divergent_branches];
      if (splits != 0)
        blame[&function.source->body[at]] += unexplained * ratio(splits, kernel.total[divergent_branches]);
    }
  }
  return blame;
}

}  // namespace warpemu::internal::profile
