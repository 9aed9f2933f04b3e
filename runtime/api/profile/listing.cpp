// A kernel's text, with counts beside each line.
#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "runtime/api/profile/page.hpp"
#include "runtime/api/profile/texts.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

using enum Counter;

/// A longer run of lines without instructions is left out, but for those just before the next.
constexpr std::uint32_t longest_gap = 12;
constexpr std::uint32_t lines_before = 3;

struct Column {
  std::string_view title;
  /// Empty where it does not apply to the line.
  std::string (*text)(const Counts& counts);
  /// Not zero where the line wastes something.
  std::optional<Counter> waste;
};

template <Counter Shown, Counter IfAny = Shown>
std::string count_of(const Counts& counts) {
  return counts[IfAny] != 0 ? grouped(counts[Shown]) : "";
}

std::string mean(std::uint64_t sum, std::uint64_t count) {
  return count != 0 ? fmt::format("{:.1f}", ratio(sum, count)) : "";
}

constexpr auto all_columns = std::to_array<Column>({
    {"Active lanes", [](const Counts& counts) { return mean(counts[thread_instructions], counts[warp_instructions]); }},
    {"Divergent branches", count_of<divergent_branches, branches>, divergent_branches},
    {"Global requests",
     [](const Counts& counts) { return counts.global_requests() != 0 ? grouped(counts.global_requests()) : ""; }},
    {"Sectors a&nbsp;request",
     [](const Counts& counts) { return mean(counts.global_sectors(), counts.global_requests()); }, excess_sectors},
    {"Shared requests", count_of<shared_requests>},
    {"Bank conflicts", count_of<bank_conflicts, shared_requests>, bank_conflicts},
    {"Local sectors", count_of<local_sectors>},
    {"Atomic collisions", count_of<atomic_collisions, atomic_operations>, atomic_collisions},
    {"Spill bytes",
     [](const Counts& counts) { return counts.spill_bytes() != 0 ? grouped(counts.spill_bytes()) : ""; }},
    {"Child launches", count_of<child_launches>},
});

/// The lines of one file.
class Listing {
 public:
  Listing(const Kernel& kernel, std::size_t number, std::span<const Line> lines, std::string text)
      : kernel_(kernel), number_(number), lines_(lines), text_(std::move(text)) {
    for (const auto line : std::views::split(std::string_view(text_), '\n')) {
      text_lines_.emplace_back(line.begin(), line.end());
    }
    for (const Line& line : lines) most_ = std::max(most_, line.counts[warp_instructions]);
    std::ranges::copy_if(all_columns, std::back_inserter(columns_),
                         [&](const Column& column) { return !column.text(kernel.counts.total).empty(); });
  }

  [[nodiscard]] std::string html() const {
    std::string html = fmt::format(R"(<details{}><summary>{}{}</summary><div class="scroll"><table class="listing">)",
                                   has_sources() ? "" : " open", escaped(lines_.front().place.file),
                                   text_.empty() && !is_ptx() ? " (its text could not be read)" : "");
    html += "\n<tr><th>Line<th>Warp instructions";
    for (const Column& column : columns_) html += fmt::format("<th>{}", column.title);
    html += has_sources() ? "<th>Source line<th class=\"text\">\n" : "<th class=\"text\">\n";
    std::uint64_t next = 1;
    for (const Line& line : lines_) {
      const std::uint32_t at = line.place.line;
      if (at - next > longest_gap && start_of(line) > next) {
        if (next != 1) html += plain_row("&hellip;", "");
        next = start_of(line);
      }
      for (; next < at && next <= text_lines_.size(); ++next) {
        if (is_worth_a_row(text_lines_[next - 1])) html += plain_row(std::to_string(next), text_lines_[next - 1]);
      }
      html += row(line);
      next = std::uint64_t{at} + 1;
    }
    return html + "</table></div></details>\n";
  }

 private:
  [[nodiscard]] bool is_ptx() const { return !lines_.front().sites.empty(); }
  /// Whether it is a compiler's PTX, which few will want to read.
  [[nodiscard]] bool has_sources() const { return is_ptx() && !kernel_.source_lines.empty(); }

  /// Where the listing goes on after a gap: at the head of a function of PTX, or else just before the line.
  [[nodiscard]] std::uint64_t start_of(const Line& line) const {
    const std::uint32_t near = line.place.line - lines_before;
    return is_ptx() && !has_sources() ? std::min(near, line.sites.front().function->position.line) : near;
  }

  [[nodiscard]] bool is_worth_a_row(std::string_view text) const {
    const std::size_t start = text.find_first_not_of(" \t");
    return !has_sources() || (start != std::string_view::npos && !text.substr(start).starts_with(".loc\t"));
  }

  [[nodiscard]] std::string plain_row(std::string_view label, std::string_view text) const {
    return fmt::format("<tr class=\"plain\"><td>{}<td colspan=\"{}\"><td class=\"text\">{}</tr>\n", label,
                       columns_.size() + (has_sources() ? 2 : 1), escaped(text));
  }

  [[nodiscard]] std::string text_of(const Line& line) const {
    if (line.place.line - 1 < text_lines_.size()) return std::string(text_lines_[line.place.line - 1]);
    std::string text;
    for (const emulator::Site& site : line.sites) {
      text += frontend::print_instruction(*kernel_.counts.module, *site.function, *site.instruction) + "; ";
    }
    return text;
  }

  [[nodiscard]] std::string attributes_of(const Line& line) const {
    if (!line.is_reached()) return R"( class="unreached")";
    return ranks_of(line).empty() ? "" : R"( class="worst")";
  }

  /// Among the worst lines.
  [[nodiscard]] std::vector<std::size_t> ranks_of(const Line& line) const {
    std::vector<std::size_t> ranks;
    for (std::size_t rank = 0; rank < kernel_.worst_lines.size(); ++rank) {
      const SourcePlace& place = is_ptx() ? kernel_.worst_lines[rank].ptx : kernel_.worst_lines[rank].source;
      if (place.line == line.place.line && place.file == line.place.file) ranks.push_back(rank);
    }
    return ranks;
  }

  [[nodiscard]] std::string row(const Line& line) const {
    const std::uint64_t warps = line.counts[warp_instructions];
    std::string html = fmt::format("<tr{}><td>", attributes_of(line));
    for (const std::size_t rank : ranks_of(line))
      html += fmt::format(R"(<a id="{}"></a>)", row_of_hotspot(number_, rank, is_ptx()));
    html += fmt::format(R"({}<td class="bar" {}>{})", line.place.line, bar_style(ratio(warps, most_), 1),
                        line.is_reached() ? grouped(warps) : "never");
    for (const Column& column : columns_) {
      const bool wastes = column.waste && line.counts[*column.waste] != 0;
      html += (wastes ? R"(<td class="bad">)" : "<td>") + column.text(line.counts);
    }
    if (has_sources())
      html += line.source.line != 0 ? fmt::format(R"(<td title="{}">{})", escaped(line.source.file), line.source.line)
                                    : "<td>";
    return html + fmt::format("<td class=\"text\">{}</tr>\n", escaped(text_of(line)));
  }

  const Kernel& kernel_;
  std::size_t number_;
  std::span<const Line> lines_;
  std::string text_;
  std::vector<std::string_view> text_lines_;
  std::uint64_t most_ = 0;
  std::vector<Column> columns_;
};

}  // namespace

std::string listings_of(const Kernel& kernel, std::size_t number, const Texts& texts) {
  std::string html;
  for (const std::vector<Line>* lines : {&kernel.source_lines, &kernel.ptx_lines}) {
    for (auto first = lines->begin(); first != lines->end();) {
      const std::string& file = first->place.file;
      const auto end = std::find_if(first, lines->end(), [&](const Line& line) { return line.place.file != file; });
      std::string text = lines == &kernel.source_lines ? Texts::source(*kernel.counts.module, file)
                                                       : texts.ptx(kernel.counts.module, file);
      html += Listing(kernel, number, {first, end}, std::move(text)).html();
      first = end;
    }
  }
  return html;
}

}  // namespace warpemu::internal::profile
