#include "runtime/cli/job/expectations.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "emulator/observers/labels.hpp"

namespace warpemu::cli {
namespace {

using Lines = std::vector<std::string_view>;

/// Editors change line ends, and add or drop the last one.
Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

std::string first_difference(const Lines& got, const Lines& wanted) {
  const auto [found, expected] = std::ranges::mismatch(got, wanted);
  return fmt::format("line {} is {}, expected {}", found - got.begin() + 1,
                     found == got.end() ? "missing" : quote(*found),
                     expected == wanted.end() ? "the end" : quote(*expected));
}

/// What the sorted `lines` have beyond the sorted `others`.
std::string surplus(const Lines& lines, const Lines& others, std::string_view adjective) {
  Lines extra;
  std::ranges::set_difference(lines, others, std::back_inserter(extra));
  if (extra.empty()) return {};
  return fmt::format("\n  {} {}, such as {}", counted(extra.size(), "line"), adjective, quote(extra.front()));
}

std::string describe(const Dim3& index) { return emulator::label_point({index.x, index.y, index.z}); }

}  // namespace

std::optional<std::string> judge_output(const ExpectedOutput& expected, std::string_view output) {
  Lines got = lines_of(output);
  Lines wanted = lines_of(expected.text);
  if (expected.any_order) {
    std::ranges::sort(got);
    std::ranges::sort(wanted);
  }
  if (got == wanted) return std::nullopt;
  return "mismatch in the output:" + (expected.any_order
                                          ? surplus(wanted, got, "missing") + surplus(got, wanted, "unexpected")
                                          : " " + first_difference(got, wanted));
}

std::optional<std::string> judge_fault(const ExpectedFault& expected, const std::optional<KernelFault>& actual) {
  if (!actual) return fmt::format("expected a fault of kind {}, but every launch succeeded", name_of(expected.kind));
  const Fault& fault = actual->fault();
  std::string differences;
  const auto differs = [&](std::string_view what, const auto& got, const auto& wanted) {
    if (got != wanted) differences += fmt::format("\n  its {} is {}, expected {}", what, got, wanted);
  };
  differs("kind", name_of(fault.kind), name_of(expected.kind));
  differs("line", fault.ptx_line, expected.line.value_or(fault.ptx_line));
  differs("block", describe(fault.block), describe(expected.block.value_or(fault.block)));
  differs("thread", describe(fault.thread), describe(expected.thread.value_or(fault.thread)));
  if (std::string_view(actual->what()).find(expected.message) == std::string_view::npos) {
    differences += fmt::format("\n  its report does not contain {}", quote(expected.message));
  }
  if (differences.empty()) return std::nullopt;
  return "this is not the expected fault:" + differences;
}

}  // namespace warpemu::cli
