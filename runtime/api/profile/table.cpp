// The profile for a terminal.
#include <set>
#include <span>

#include <fmt/core.h>

#include "runtime/api/messages.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

constexpr std::size_t kernels_in_full = 4;
constexpr std::size_t kernels_in_brief = 12;

std::string rows(std::string_view title, const std::vector<Fact>& facts) {
  std::string text = fmt::format("  {}\n", title);
  for (const Fact& fact : facts) text += fmt::format("    {:<16}{}\n", fact.label, printable(fact.text));
  return text;
}

std::string in_full(const Kernel& kernel) {
  std::string text = fmt::format("\nKernel {}\n", printable(short_name(kernel))) +
                     rows("Counted", counted_facts(kernel)) + rows("Estimated", estimated_facts(kernel));
  text += kernel.worst_lines.empty() ? "  No line wastes much.\n" : "  Worst lines\n";
  std::set<std::string_view> advised;
  for (const Hotspot& hotspot : kernel.worst_lines) {
    std::string place = label_of(hotspot.ptx);
    if (hotspot.source.line != 0) place = fmt::format("{} ({})", label_of(hotspot.source), place);
    text += fmt::format("    {}: {}\n      {}\n", printable(place), abridge(hotspot.instruction), hotspot.evidence);
    if (advised.insert(hotspot.problem).second) text += fmt::format("      try: {}\n", hotspot.advice);
  }
  for (const std::string& advice : kernel.advice) text += fmt::format("  {}\n", advice);
  return text;
}

/// PTX from inside a program has a name in angle brackets.
bool names_a_line_of_no_file(const Kernel& kernel) {
  return std::ranges::any_of(
      kernel.worst_lines, [](const Hotspot& line) { return line.source.line == 0 && line.ptx.file.starts_with('<'); });
}

std::string in_brief(std::span<const Kernel> kernels) {
  const auto row = [](const auto&... cells) {
    return fmt::vformat("{:>9}{:>19}{:>12}  {:<24}{}\n", fmt::make_format_args(cells...));
  };
  std::string text = '\n' + row("launches", "warp instructions", "least time", "bound by (estimates)", "other kernels");
  for (const Kernel& kernel : kernels.first(std::min(kernels.size(), kernels_in_brief))) {
    text += row(grouped(kernel.counts.launches), grouped(kernel.counts.total[Counter::warp_instructions]),
                duration(kernel.least.seconds), title_of(kernel.least.binding), printable(short_name(kernel)));
  }
  if (kernels.size() <= kernels_in_brief) return text;
  return text +
         fmt::format("and {} more; --profile-json and --profile-html have all\n", kernels.size() - kernels_in_brief);
}

}  // namespace

std::string to_table(const Profile& profile) {
  const std::span kernels(profile.kernels);
  if (kernels.empty()) return "Profile: no kernel has run\n";
  std::string text = fmt::format("Profile on {}\n", printable(describe(profile.device)));
  for (const Kernel& kernel : kernels.first(std::min(kernels.size(), kernels_in_full))) text += in_full(kernel);
  if (kernels.size() > kernels_in_full) text += in_brief(kernels.subspan(kernels_in_full));
  if (std::ranges::any_of(kernels, names_a_line_of_no_file)) {
    text += "\nCompile with -lineinfo for source lines; --profile-html lists the PTX.\n";
  }
  return text + timeline_as_text(profile);
}

}  // namespace warpemu::internal::profile
