#include "emulator/observers/launch_tree.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emulator/interpreter/state.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::size_t most_lines = 200;
constexpr std::uint64_t most_levels_in_list = 32;

std::string details_of(const WorkEvent& work) {
  if (work.launch == nullptr) return label_stream(work.stream);
  const LaunchFacts& facts = work.launch->facts;
  return fmt::format("grid {}  block {}  {}", label_extent(facts.grid), label_extent(facts.block),
                     label_stream(work.stream));
}

}  // namespace

void LaunchTree::on_work_submit(const WorkEvent& work) {
  const Unfinished parent = work.parent != 0 ? unfinished_.at(work.parent) : Unfinished{};
  const std::string& name = names_.readable(work.name);
  const bool parent_is_left_out = work.parent != 0 && parent.in_summary == 0;
  Unfinished& self = unfinished_[work.id];
  self = {parent.level + 1, list_.size(), parent_is_left_out ? 0 : summary_line(parent.in_summary, name)};

  is_small_ &= ++total_ <= most_lines && self.level <= most_levels_in_list;
  if (is_small_) list_.push_back({.parent = parent.in_list, .name = &name, .details = details_of(work)});
  Line& sum = summary_[self.in_summary];
  ++sum.count;
  if (work.launch != nullptr) sum.blocks += static_cast<double>(volume(work.launch->facts.grid));
  sum.first_level = std::min(sum.first_level, self.level);
  sum.last_level = std::max(sum.last_level, self.level);
}

void LaunchTree::on_work_end(const WorkEvent& work) {
  const Unfinished self = unfinished_.extract(work.id).mapped();
  if (work.is_after_fault) return;
  if (is_small_) ++list_[self.in_list].finished;
  ++summary_[self.in_summary].finished;
}

/// When there is no room for another line, it is the host's, which counts what is left out.
std::size_t LaunchTree::summary_line(std::size_t parent, const std::string& name) {
  if (const auto known = summary_lines_.find({parent, &name}); known != summary_lines_.end()) return known->second;
  std::size_t line = parent;
  while (line != 0 && summary_[line].name != &name) line = summary_[line].parent;
  if (line == 0) {
    if (summary_.size() > most_lines) return 0;
    line = summary_.size();
    summary_.push_back({.parent = parent, .name = &name});
  }
  return summary_lines_[{parent, &name}] = line;
}

std::string LaunchTree::describe_sum(const Line& line) {
  std::string text = fmt::format("x {}", line.count);
  if (line.blocks != 0) text += fmt::format("  blocks {:.0f}", line.blocks);
  text += line.first_level == line.last_level ? fmt::format("  level {}", line.first_level)
                                              : fmt::format("  levels {} to {}", line.first_level, line.last_level);
  if (line.finished != line.count) text += fmt::format("  ({} unfinished)", line.count - line.finished);
  return text;
}

void LaunchTree::append_children(std::string& text, std::size_t parent, std::size_t depth) const {
  const std::vector<Line>& lines = is_small_ ? list_ : summary_;
  for (std::size_t index = parent + 1; index < lines.size(); ++index) {
    const Line& line = lines[index];
    if (line.parent != parent) continue;
    text += fmt::format("{:{}}{}  {}\n", "", 2 * depth, *line.name,
                        is_small_ ? line.details + (line.finished != 0 ? "" : "  (unfinished)") : describe_sum(line));
    append_children(text, index, depth + 1);
  }
}

std::string LaunchTree::text() const {
  std::string text = is_small_ ? "" : fmt::format("{} in all, summed up by name:\n", total_);
  append_children(text, 0, 0);
  if (summary_.front().count != 0) text += fmt::format("others  {}\n", describe_sum(summary_.front()));
  return text;
}

}  // namespace warpemu::emulator
