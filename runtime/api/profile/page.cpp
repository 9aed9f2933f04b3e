#include "runtime/api/profile/page.hpp"

#include <fmt/core.h>

#include "runtime/api/messages.hpp"
#include "runtime/api/profile/page_head.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

/// A browser copes badly with the listings of hundreds of kernels.
constexpr std::size_t most_kernels_listed = 20;

std::string overview_of(const Profile& profile) {
  std::string html = R"(<div class="scroll"><table class="kernels"><tr><th><th>Kernel<th class="number">Launches)"
                     R"(<th class="number">Warp<br>instructions<th class="number">Active<br>lanes)"
                     R"(<th class="number">Least time<br>(estimate)<th>Bound by)";
  for (std::size_t number = 1; const Kernel& kernel : profile.kernels) {
    const Counts& total = kernel.counts.total;
    html += fmt::format(R"(<tr><td class="number">{0}<td><a href="#k{0}">{1}</a><td class="number">{2})"
                        R"(<td class="number">{3}<td class="number">{4:.1f}<td class="number bar" {5}>{6}<td>{7})",
                        number++, escaped(short_name(kernel)), grouped(kernel.counts.launches),
                        grouped(total[Counter::warp_instructions]),
                        ratio(total[Counter::thread_instructions], total[Counter::warp_instructions]),
                        bar_style(kernel.least.seconds, profile.kernels.front().least.seconds),
                        duration(kernel.least.seconds), title_of(kernel.least.binding));
    html += '\n';
  }
  return html + "</table></div>\n";
}

std::string table_of(std::string_view title, const std::vector<Fact>& facts) {
  std::string html = fmt::format("<h3>{}</h3><table class=\"facts\">\n", title);
  for (const Fact& fact : facts) html += fmt::format("<tr><th>{}<td>{}\n", fact.label, escaped(fact.text));
  return html + "</table>\n";
}

std::string limits_of(const emulator::LeastTime& least) {
  std::string html = "<h3>The least time that each part allows (estimates)</h3><table class=\"facts bars\">\n";
  for (std::size_t index = 0; index < least.seconds_by_limit.size(); ++index) {
    const auto limit = static_cast<emulator::Limit>(index);
    const double seconds = least.seconds_by_limit[index];
    if (seconds == 0) continue;
    html += fmt::format("<tr{}><th>{}<td class=\"number\">{}<td class=\"bar\" {}>\n",
                        limit == least.binding ? R"( class="binds")" : "", title_of(limit), duration(seconds),
                        bar_style(seconds, least.seconds));
  }
  return html + "</table>\n";
}

std::string advice_for(const Kernel& kernel, std::size_t number) {
  std::string html;
  for (std::size_t rank = 0; rank < kernel.worst_lines.size(); ++rank) {
    const Hotspot& hotspot = kernel.worst_lines[rank];
    const auto link = [&](const SourcePlace& place, bool is_ptx) {
      const std::string label = escaped(label_of(place));
      if (number > most_kernels_listed) return label;
      return fmt::format(R"(<a href="#{}">{}</a>)", row_of_hotspot(number, rank, is_ptx), label);
    };
    html += fmt::format("<p class=\"advice\"><span class=\"bad\">{}.</span> {}<br>{}{} <code>{}</code>\n",
                        escaped(hotspot.evidence), hotspot.advice,
                        hotspot.source.line != 0 ? link(hotspot.source, false) + ", " : "", link(hotspot.ptx, true),
                        escaped(hotspot.instruction));
  }
  if (kernel.worst_lines.empty()) html += "<p class=\"advice mild\">No line wastes much.\n";
  for (const std::string& advice : kernel.advice) html += fmt::format("<p class=\"advice mild\">{}\n", escaped(advice));
  return html;
}

std::string side_by_side(std::string_view left, std::string_view right) {
  return fmt::format("<div class=\"columns\"><div>{}</div><div>{}</div></div>\n", left, right);
}

std::string section_of(const Kernel& kernel, std::size_t number, const Texts& texts) {
  std::string html = fmt::format("<section><h2 id=\"k{0}\">{0}. {1}</h2>\n", number, escaped(short_name(kernel)));
  if (short_name(kernel) != kernel.name)
    html += fmt::format("<p class=\"note\"><code>{}</code>\n", escaped(kernel.name));
  html += advice_for(kernel, number);
  html += side_by_side(table_of("Counted", counted_facts(kernel)),
                       table_of("Estimated", estimated_facts(kernel)) + limits_of(kernel.least));
  if (number <= most_kernels_listed) return html + listings_of(kernel, number, texts) + "</section>\n";
  return html +
         fmt::format(
             "<p class=\"note\">The first {} kernels have listings, and --profile-json has every line.</section>\n",
             most_kernels_listed);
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

std::string bar_style(double part, double whole) {
  return fmt::format(R"(style="--share:{:.0f}%")", whole != 0 ? 100 * part / whole : 0);
}

std::string row_of_hotspot(std::size_t kernel, std::size_t rank, bool is_ptx) {
  return fmt::format("k{}-{}{}", kernel, is_ptx ? "ptx" : "source", rank + 1);
}

std::string to_page(const Profile& profile) {
  std::string html = fmt::format(
      "{}<h1>Profile</h1>\n<p class=\"note\">On {}. Counts are exact, for the PTX as written. "
      "Registers, cache hits and times are estimates.\n",
      page_head, escaped(describe(profile.device)));
  if (profile.kernels.empty()) return html + "<p>No kernel has run.\n</html>\n";
  html += side_by_side("<h2>Kernels</h2>\n" + overview_of(profile),
                       "<h2>Roofline (estimate)</h2>\n" + roofline_of(profile));
  html += timeline_as_html(profile);
  for (std::size_t number = 1; const Kernel& kernel : profile.kernels) {
    html += section_of(kernel, number++, profile.texts);
  }
  return html + "</html>\n";
}

}  // namespace warpemu::internal::profile
