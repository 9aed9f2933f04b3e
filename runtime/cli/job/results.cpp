#include "runtime/cli/job/results.hpp"

#include <algorithm>

#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

Array expected_values(const Expectation& expectation, const Array& actual, std::uint64_t seed) {
  const Selection& selection = expectation.selection;
  if (!expectation.values.fill) refuse("the values to expect in {} are missing", selection.text);
  const Array values =
      make_array(expectation.values,
                 {.name = selection.name, .seed = seed, .default_type = actual.type, .default_shape = actual.shape});
  if (values.count() != actual.count()) {
    refuse("{} to expect for the {} of {}", counted(values.count(), "value"), counted(actual.count(), "element"),
           selection.text);
  }
  return convert(values, actual.type);
}

/// One line, except that a terminal gets a line for each row of a matrix.
void print(std::string_view label, const Array& array) {
  const bool by_rows = array.shape.size() > 1 && console::output_is_terminal();
  const std::uint64_t row_length = by_rows ? array.count() / std::max<std::uint64_t>(array.shape[0], 1) : array.count();
  const std::string next_row = "\n" + std::string(label.size() + 3, ' ');
  console::print(fmt::format("{} = ", label));
  for_each_chunk(array, [&](std::uint64_t first, Elements elements) {
    if (console::output_failed()) return;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (first + i > 0) console::print((first + i) % row_length == 0 ? std::string_view(next_row) : " ");
      console::print(format_element(array.type, elements[i]));
    }
  });
  console::print("\n");
}

}  // namespace

Results::Results(const Job& job, const Workspace& workspace, bool quiet)
    : job_(job), workspace_(workspace), quiet_(quiet) {
  for (const Selection& selection : job.prints) selection.origin.blame([&] { return workspace.select(selection); });
  for (const Save& save : job.saves) {
    save.selection.origin.blame([&] { check_saveable(workspace.select(save.selection), save.file); });
  }
  for (const Expectation& expectation : job.expectations) {
    expectation.selection.origin.blame(
        [&] { expected_.push_back(expected_values(expectation, workspace.select(expectation.selection), job.seed)); });
  }
}

Status Results::present() const {
  Status status = Status::success;
  for (const Selection& selection : job_.prints) print(selection.text, workspace_.select(selection));
  for (const Save& one : job_.saves) status = std::max(status, save(one));
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    status = std::max(status, compare(job_.expectations[i], expected_[i]));
  }
  return status;
}

Status Results::judge(const std::optional<std::string>& difference, std::string_view otherwise) const {
  difference ? console::report_error(*difference) : note(otherwise);
  return difference ? Status::failure : Status::success;
}

void Results::note(std::string_view text) const {
  if (!quiet_) console::report(text);
}

/// A file that cannot be written keeps no other from being saved.
Status Results::save(const Save& save) const {
  try {
    console::flush();  // The file may be standard output.
    save_array(workspace_.select(save.selection), save.file);
  } catch (const InputError& error) {
    console::report_error(error.what());
    return Status::bad_input;
  }
  note(fmt::format("saved {} to {}", save.selection.text, save.file.path.string()));
  return Status::success;
}

Status Results::compare(const Expectation& expectation, const Array& expected) const {
  const Selection& selection = expectation.selection;
  const Naming naming{selection.name, workspace_.find(selection.name).array.shape, selection.first.value_or(0)};
  const auto difference = selection.origin.blame(
      [&] { return describe_mismatch(workspace_.select(selection), expected, expectation.tolerance, naming); });
  return judge(difference, fmt::format("{} is as expected ({})", selection.text, counted(expected.count(), "element")));
}

}  // namespace warpemu::cli
