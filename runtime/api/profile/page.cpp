#include "runtime/api/profile/page.hpp"

#include <fmt/core.h>

#include "runtime/api/messages.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

/// A browser copes badly with the listings of hundreds of kernels.
constexpr std::size_t most_kernels_listed = 20;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>warpemu profile</title>
<style>
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --faint: #656d76; --rule: #d8dde3; --tint: #f4f6f8;
  --accent: #1f63b5; --bar: #cfe1f7; --bad: #a8330f; --bad-tint: #fde8df }
@media (prefers-color-scheme: dark) {
  :root { --paper: #14181d; --ink: #e2e7ed; --faint: #98a2ad; --rule: #333b45; --tint: #1d232a;
    --accent: #79b3f5; --bar: #24405f; --bad: #ffa384; --bad-tint: #46251a }
}
body { margin: 0 auto; padding: 1rem 1.5rem 4rem; max-width: 78rem; background: var(--paper); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif }
h1 { margin-bottom: 0 }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--rule); overflow-wrap: anywhere }
h3 { margin: 1rem 0 .3rem; font-size: 1rem }
a { color: var(--accent) }
code, .listing { font: 13px/1.5 ui-monospace, monospace }
table { border-collapse: collapse }
th, td { padding: .1rem .6rem; text-align: left; vertical-align: top }
th, .note { color: var(--faint); font-weight: normal }
.number, .listing td, .listing th { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.kernels td { border-top: 1px solid var(--rule) }
.kernels a, li, summary { overflow-wrap: anywhere }
.facts th { padding-left: 0; white-space: nowrap }
.columns { display: flex; flex-wrap: wrap; gap: 0 3rem }
.columns > * { flex: 1 1 24rem }
.bar { background: linear-gradient(var(--bar), var(--bar)) left / var(--share) 75% no-repeat }
.limits .bar { width: 100% }
.binds { font-weight: bold }
li { margin-bottom: .4rem }
summary { margin-top: 1rem; font-weight: bold; cursor: pointer }
.scroll { overflow-x: auto }
.listing { width: 100%; margin-top: .4rem }
.listing th { position: sticky; top: 0; background: var(--tint); font-family: system-ui, sans-serif; white-space: normal;
  vertical-align: bottom }
.listing td { padding-block: 0 }
.listing .text { width: 100%; text-align: left; white-space: pre; tab-size: 4 }
.listing td:first-child, .plain, .unreached { color: var(--faint) }
.listing tr:hover { background: var(--tint) }
.listing .worst, .listing tr:target { background: var(--bad-tint) }
.listing tr { scroll-margin-top: 8rem }
.bad { color: var(--bad); font-weight: bold }
svg { width: 100%; max-width: 46rem; font-size: 12px }
svg text { fill: var(--faint) }
.grid { stroke: var(--rule) }
.roof { fill: none; stroke: var(--ink); stroke-width: 1.5 }
.point { fill: var(--accent); stroke: var(--accent); stroke-width: 1.5 }
.point + text { fill: var(--paper); font-weight: bold; font-size: 11px; pointer-events: none }
.point.integer { fill: var(--paper) }
.point.integer + text { fill: var(--accent) }
</style>
)";

std::string overview_of(const Profile& profile) {
  std::string html =
      R"(<div class="scroll"><table class="kernels"><tr><th><th>Kernel<th class="number">Launches<th class="number">Warp instructions)"
      R"(<th class="number">Active lanes<th class="number">Least time (estimate)<th>Bound by)"
      "\n";
  for (std::size_t number = 1; const Kernel& kernel : profile.kernels) {
    const Counts& total = kernel.counts.total;
    html += fmt::format(
        R"(<tr><td class="number">{0}<td><a href="#k{0}">{1}</a><td class="number">{2}<td class="number">{3})"
        R"(<td class="number">{4:.1f}<td class="number">{5}<td>{6})"
        "\n",
        number++, escaped(abridge(kernel.name)), grouped(kernel.counts.launches),
        grouped(total[Counter::warp_instructions]),
        ratio(total[Counter::thread_instructions], total[Counter::warp_instructions]), duration(kernel.least.seconds),
        title_of(kernel.least.binding));
  }
  return html + "</table></div>\n";
}

std::string table_of(std::string_view title, const std::vector<Fact>& facts) {
  std::string html = fmt::format("<h3>{}</h3><table class=\"facts\">\n", title);
  for (const Fact& fact : facts) html += fmt::format("<tr><th>{}<td>{}\n", fact.label, escaped(fact.text));
  return html + "</table>\n";
}

std::string limits_of(const emulator::LeastTime& least) {
  std::string html = "<h3>Least time that each part allows (estimates)</h3><table class=\"facts limits\">\n";
  for (std::size_t index = 0; index < least.seconds_by_limit.size(); ++index) {
    const auto limit = static_cast<emulator::Limit>(index);
    const double seconds = least.seconds_by_limit[index];
    if (seconds == 0) continue;
    html += fmt::format(R"(<tr{}><th>{}<td class="number">{}<td class="bar" style="--share:{:.1f}%">)"
                        "\n",
                        limit == least.binding ? R"( class="binds")" : "", title_of(limit), duration(seconds),
                        100 * seconds / least.seconds);
  }
  return html + "</table>\n";
}

std::string advice_for(const Kernel& kernel, std::size_t number) {
  std::string html = "<h3>Worst lines</h3>";
  html += kernel.worst_lines.empty() ? "<p>No line wastes much.\n" : "<ol>\n";
  for (std::size_t rank = 0; const Hotspot& hotspot : kernel.worst_lines) {
    std::string place = escaped(place_of(hotspot));
    if (number <= most_kernels_listed) place = fmt::format(R"(<a href="#k{}-w{}">{}</a>)", number, rank++, place);
    html += fmt::format("<li>{} <code>{}</code><br><span class=\"bad\">{}.</span> {}\n", place,
                        escaped(hotspot.instruction), hotspot.evidence, hotspot.advice);
  }
  if (!kernel.worst_lines.empty()) html += "</ol>\n";
  for (const std::string& advice : kernel.advice) html += fmt::format("<p>{}\n", escaped(advice));
  return html;
}

std::string section_of(const Kernel& kernel, std::size_t number, const Texts& texts) {
  return fmt::format(
      "<section><h2 id=\"k{0}\">{0}. {1}</h2>\n<div "
      "class=\"columns\"><div>{2}{3}</div><div>{4}</div></div>\n{5}{6}</section>\n",
      number, escaped(kernel.name), table_of("Counted", counted_facts(kernel)),
      table_of("Estimated", estimated_facts(kernel)), limits_of(kernel.least), advice_for(kernel, number),
      number <= most_kernels_listed ? listings_of(kernel, number, texts)
                                    : fmt::format("<p class=\"note\">The first {} kernels have listings, and "
                                                  "<code>--profile-json</code> has every line.\n",
                                                  most_kernels_listed));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
  return html;
}

std::string to_page(const Profile& profile) {
  std::string html = fmt::format(
      "{}<h1>Profile</h1>\n<p class=\"note\">On {}. Counts are exact, for the PTX as written. "
      "Registers, cache hits and times are estimates.\n",
      head, escaped(describe(profile.device)));
  if (profile.kernels.empty()) return html + "<p>No kernel has run.\n</html>\n";
  html += overview_of(profile) + "<h2>Roofline (estimate)</h2>\n" + roofline_of(profile) + timeline_as_html(profile);
  for (std::size_t number = 1; const Kernel& kernel : profile.kernels)
    html += section_of(kernel, number++, profile.texts);
  return html + "</html>\n";
}

}  // namespace warpemu::internal::profile
