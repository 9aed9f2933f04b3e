#include "runtime/cli/diff/comparison.hpp"

#include <algorithm>

#include "runtime/cli/diff/places.hpp"
#include "runtime/cli/diff/writers.hpp"
#include "runtime/cli/job/expectations.hpp"

namespace warpemu::cli {
namespace {

/// The first, and then the worst if that is another.
std::vector<Mismatch> shown_of(const Mismatches& mismatches) {
  const Mismatch& first = mismatches.first.front();
  return mismatches.worst.index == first.index ? std::vector{first} : std::vector{first, mismatches.worst};
}

std::string describe(const Side& side, const Ending& ending) {
  if (ending.fault.empty()) return fmt::format("\n  {}: no fault", side.name);
  return fmt::format("\n  {}: {}{}", side.name, ending.fault,
                     ending.report ? std::string("\n") + ending.report->what() : "");
}

}  // namespace

Comparison::Comparison(const Sides& sides, const Trials& trials, const Tolerances& tolerances)
    : sides_(sides), trials_(trials), ending_(compare_endings()) {
  if (has_fault()) return;
  for (const auto& [name, entry] : trials.ours->workspace().entries()) {
    if (trials.their_ending.unstable.contains(name)) continue;
    const Array& theirs = trials.theirs->workspace().find(name).array;
    if (theirs.count() != entry.array.count()) {
      refuse("the variable {} has {} in {}, but {} in {}", quote(name), counted(entry.array.count(), "element"),
             sides.ours.name, theirs.count(), sides.theirs.name);
    }
    const Tolerance tolerance = tolerances.contains(name) ? tolerances.at(name) : Tolerance{.is_bitwise = true};
    Mismatches mismatches = find_mismatches(entry.array, theirs, tolerance);
    if (mismatches.count > 0) buffers_.push_back({name, entry.array, std::move(mismatches)});
    ++compared_buffers_;
    compared_elements_ += entry.array.count();
  }
}

bool Comparison::has_fault() const { return !trials_.our_ending.fault.empty() || !trials_.their_ending.fault.empty(); }

std::string Comparison::compare_endings() const {
  const Ending& ours = trials_.our_ending;
  const Ending& theirs = trials_.their_ending;
  if (ours.fault != theirs.fault) {
    return "the two sides end differently" + describe(sides_.theirs, theirs) + describe(sides_.ours, ours);
  }
  // What is printed before a fault depends on timing, and so does the order of lines.
  if (has_fault()) return {};
  const auto difference = judge_output({.text = theirs.output, .any_order = true}, ours.output);
  return difference ? fmt::format("taking {} as expected, there is a {}", sides_.theirs.name, *difference) : "";
}

std::string Comparison::summary() const {
  if (has_fault()) {
    return fmt::format("{} and {} both end in {}, so no buffer is compared\n{}", sides_.ours.name, sides_.theirs.name,
                       trials_.our_ending.fault, trials_.our_ending.report->what());
  }
  std::string text = fmt::format("{} and {} agree on {} ({}){}", sides_.ours.name, sides_.theirs.name,
                                 counted(compared_buffers_, "buffer"), counted(compared_elements_, "element"),
                                 trials_.our_ending.output.empty() ? "" : " and on the lines printed");
  for (const std::string& name : trials_.their_ending.unstable) {
    text += fmt::format("\n{} is not compared: it varied between two runs when it was recorded", name);
  }
  return text;
}

std::vector<std::string> Comparison::differences() const {
  std::vector<std::string> messages;
  if (!ending_.empty()) messages.push_back(ending_);
  if (buffers_.empty()) return messages;

  std::vector<ElementName> elements;
  for (const DifferentBuffer& buffer : buffers_) {
    for (const Mismatch& shown : shown_of(buffer.mismatches)) elements.push_back({buffer.name, shown.index});
  }
  const auto writers_on = [&](const Side& side) {
    return side.is_emulator() ? find_writers(side.job, trials_.ours->addresses(), elements)
                              : std::vector<std::string>(elements.size());
  };
  const std::vector<std::string> our_writers = writers_on(sides_.ours);
  const std::vector<std::string> their_writers = writers_on(sides_.theirs);
  const std::size_t width = 1 + std::max(sides_.ours.name.size(), sides_.theirs.name.size());

  for (std::size_t next = 0; const auto& [name, array, mismatches] : buffers_) {
    std::string text =
        fmt::format("{} differs in {} of {}\n", name, mismatches.count, counted(array.count(), "element"));
    const std::vector<Mismatch> shown = shown_of(mismatches);
    for (const Mismatch& one : shown) {
      const bool is_first = &one == shown.data();
      const std::string_view rank = !is_first                                   ? "worst"
                                    : shown.size() > 1 || mismatches.count == 1 ? "first"
                                                                                : "first and worst";
      text += fmt::format("  {}: {}{}\n", rank, label_element(name, one.index, array.shape),
                          label_distance(one, array.type));
      text += fmt::format("    {:<{}} {}\n{}", sides_.theirs.name + ':', width, label_value(array.type, one.expected),
                          their_writers[next] != our_writers[next] ? their_writers[next] : "");
      text += fmt::format("    {:<{}} {}\n{}", sides_.ours.name + ':', width, label_value(array.type, one.actual),
                          our_writers[next]);
      ++next;
    }
    messages.push_back(std::move(text));
  }
  return messages;
}

}  // namespace warpemu::cli
