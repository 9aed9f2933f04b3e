#include "emulator/scheduler/ancestry.hpp"

#include <fmt/core.h>

#include "emulator/observers/labels.hpp"
#include "emulator/scheduler/task.hpp"

namespace warpemu::emulator {
namespace {

/// Of a longer line of ancestors, only these and the farthest are named.
constexpr std::uint64_t nearest_ancestors = 6;

std::string name_of(const Grid& grid) { return demangle(grid.launch.executable->kernel().name); }

void note_tail_launch(Fault& fault, const Grid& grid) {
  if (grid.tail_of == nullptr) return;
  fault.notes.push_back(
      {.text = fmt::format("'{}' is a tail launch of '{}'", name_of(grid), demangle(grid.tail_of->name))});
}

void note_ancestor(Fault& fault, const Grid& grid) {
  const LaunchFacts& facts = grid.launch.facts;
  fault.notes.push_back(
      {.text = fmt::format("launched under '{}' (grid {}, block {}) at level {}", name_of(grid),
                           label_extent(facts.grid), label_extent(facts.block), grid.task->nesting + 1)});
  note_tail_launch(fault, grid);
}

}  // namespace

void add_ancestry(Fault& fault, const Grid& grid) {
  note_tail_launch(fault, grid);
  const std::uint64_t ancestors = grid.task->nesting;
  const std::uint64_t left_out = ancestors > nearest_ancestors + 2 ? ancestors - nearest_ancestors - 1 : 0;
  for (const Grid* above = grid.task->parent; above != nullptr; above = above->task->parent) {
    const std::uint64_t nesting = above->task->nesting;
    if (nesting == 0 || nesting > left_out) {
      note_ancestor(fault, *above);
    } else if (nesting == left_out) {
      fault.notes.push_back({.text = fmt::format("launched under {} more grids", left_out)});
    }
  }
}

}  // namespace warpemu::emulator
