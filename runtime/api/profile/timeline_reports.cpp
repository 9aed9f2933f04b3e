// The timeline of streams for a terminal, the page and the JSON. docs/machine-model.md describes them.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "emulator/model/streams/work_log.hpp"
#include "isa/hardware.hpp"
#include "runtime/api/json_text.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/profile/page.hpp"
#include "runtime/api/profile/timeline.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

using Bar = Timeline::Bar;
using Row = Timeline::Row;

constexpr std::size_t rows_on_terminal = 12;
constexpr std::size_t terminal_columns = 84;

constexpr std::size_t rows_on_page = 64;
// In the picture's units.
constexpr double left = 72;
constexpr double width = 660;
constexpr double row_height = 22;
constexpr double letter_width = 7.3;

struct Look {
  std::string_view name;
  char letter;
  std::string_view colour;
};

// By `Activity::Engine`.
constexpr auto looks = std::to_array<Look>({
    {},
    {"multiprocessors", '#', "--bar"},
    {"copy_to_device", '>', "--bad-tint"},
    {"copy_to_host", '<', "--rule"},
});

const Look& look_of(const Bar& bar) { return looks[static_cast<std::size_t>(bar.engine)]; }

std::string legend() {
  std::string html;
  for (const Look& look : std::span(looks).subspan(1)) {
    std::string words(look.name);
    std::ranges::replace(words, '_', ' ');
    html += fmt::format(R"html(<span style="background:var({});padding:0 .4rem">{}</span> )html", look.colour, words);
  }
  return html;
}

bool is_worth_drawing(const Timeline& timeline) { return timeline.rows.size() > 1 && timeline.seconds > 0; }

std::span<const Row> first_rows(const Timeline& timeline, std::size_t most) {
  return std::span(timeline.rows).first(std::min(timeline.rows.size(), most));
}

std::string label_of(const Row& row) { return row.stream != 0 ? fmt::format("stream {}", row.stream) : "graphs"; }

std::string premises_of(const isa::DeviceProfile& device) {
  const isa::Hardware::Host& host = device.hardware->host;
  return fmt::format("least times under {} and {}", counted(host.work_queues, "work queue"),
                     counted(host.copy_engines, "copy engine"));
}

std::vector<std::string> remarks_on(const Timeline& timeline, std::size_t rows_shown) {
  std::vector remarks{fmt::format("{} in all, against {} if nothing overlapped.", duration(timeline.seconds),
                                  duration(timeline.serial_seconds))};
  if (timeline.unhindered_seconds < 0.99 * timeline.seconds) {
    remarks.push_back(fmt::format("False dependencies hold streams up: with a work queue for each, it would be {}.",
                                  duration(timeline.unhindered_seconds)));
    remarks.emplace_back("Try queueing each stream's first piece of work, then each one's second, and so on.");
  }
  if (timeline.rows.size() > rows_shown)
    remarks.push_back(fmt::format("--profile-json has {} more.", counted(timeline.rows.size() - rows_shown, "row")));
  if (timeline.is_cut_short) {
    remarks.push_back(fmt::format("Only the first {} grids, copies, events and waits count.",
                                  grouped(emulator::WorkLog::most_entries)));
  }
  return remarks;
}

/// A bar starts with `|` and its name, where there is room for them.
std::string row_as_text(const Row& row, double seconds) {
  const auto column_of = [&](double time) {
    return static_cast<std::size_t>(std::lround(time / seconds * terminal_columns));
  };
  std::string text;
  for (const Bar& bar : row.bars) {
    const std::size_t start = column_of(bar.period.start);
    const std::size_t room = column_of(bar.period.end) - start;
    if (room == 0 && start < text.size()) continue;
    const bool is_plain = std::ranges::all_of(bar.name, [](char c) { return c >= ' ' && c <= '~'; });
    const bool is_named = is_plain && bar.engine == emulator::Activity::Engine::multiprocessors;
    text.resize(start, ' ');
    if (room > 1) text += '|' + (is_named ? bar.name.substr(0, room - 2) : "");
    text.resize(start + std::max<std::size_t>(room, 1), look_of(bar).letter);
  }
  return text;
}

/// A bar that would add less than one unit to the picture is left out, so its size does not grow with the work.
std::string row_as_svg(const Row& row, double top, double seconds) {
  std::string svg = fmt::format(R"(<text y="{}">{}</text>)", top + 14, label_of(row));
  double drawn = 0;
  for (const Bar& bar : row.bars) {
    const double start = left + bar.period.start / seconds * width;
    const double room = std::max((bar.period.end - bar.period.start) / seconds * width, 1.0);
    if (start + room < drawn + 1) continue;
    drawn = start + room;
    svg += fmt::format(
        R"svg(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" style="fill:var({});stroke:var(--faint)">)svg"
        "<title>{}: from {} to {}</title></rect>\n",
        start, top + 1, room, row_height - 4, look_of(bar).colour, escaped(abridge(bar.name)),
        duration(bar.period.start), duration(bar.period.end));
    if (static_cast<double>(bar.name.size() + 1) * letter_width < room) {
      svg += fmt::format(R"svg(<text x="{:.1f}" y="{}" style="fill:var(--ink)" pointer-events="none">{}</text>)svg",
                         start + 4, top + 14, escaped(bar.name));
    }
  }
  return svg;
}

std::string bar_as_json(const Bar& bar) {
  return fmt::format("\n{{\"name\":{},\"engine\":\"{}\",\"start_seconds\":{},\"end_seconds\":{}}}",
                     emulator::json_string(bar.name), look_of(bar).name, bar.period.start, bar.period.end);
}

std::string row_as_json(const Row& row) {
  return fmt::format(R"({{"stream":{},"work":{}}})", row.stream, json_array(row.bars, bar_as_json));
}

}  // namespace

std::string timeline_as_text(const Profile& profile) {
  const Timeline& timeline = profile.timeline;
  if (!is_worth_drawing(timeline)) return {};
  std::string text = fmt::format("\nStreams (estimate): {}\n", premises_of(profile.device));
  for (const Row& row : first_rows(timeline, rows_on_terminal))
    text += fmt::format("  {:<11}{}\n", label_of(row), row_as_text(row, timeline.seconds));
  text += fmt::format("{:13}0{:^{}}{:>10}\n", "", "# on multiprocessors, > copy to device, < copy to host",
                      terminal_columns - 11, duration(timeline.seconds));
  for (const std::string& remark : remarks_on(timeline, rows_on_terminal)) text += fmt::format("  {}\n", remark);
  return text;
}

std::string timeline_as_html(const Profile& profile) {
  const Timeline& timeline = profile.timeline;
  if (!is_worth_drawing(timeline)) return {};
  std::string svg;
  double top = 0;
  for (const Row& row : first_rows(timeline, rows_on_page)) {
    svg += row_as_svg(row, top, timeline.seconds);
    top += row_height;
  }
  std::string html = fmt::format(
      "<h2>Streams (estimate)</h2>\n"
      R"(<svg viewBox="0 0 736 {0}" role="img" aria-label="Timeline">{1}<text x="{2}" y="{3}">0</text>)"
      R"(<text x="{4}" y="{3}" text-anchor="end">{5}</text></svg>)"
      "\n<p class=\"note\">{7}From {6}.",
      top + row_height, svg, left, top + 14, left + width, duration(timeline.seconds), premises_of(profile.device),
      legend());
  for (const std::string& remark : remarks_on(timeline, rows_on_page)) html += ' ' + escaped(remark);
  return html + '\n';
}

std::string timeline_as_json(const Profile& profile) {
  const Timeline& timeline = profile.timeline;
  if (timeline.rows.empty()) return "null";
  return fmt::format(R"({{"seconds":{},"serial_seconds":{},"unhindered_seconds":{},"is_cut_short":{},"rows":{}}})",
                     timeline.seconds, timeline.serial_seconds, timeline.unhindered_seconds, timeline.is_cut_short,
                     json_array(timeline.rows, row_as_json));
}

}  // namespace warpemu::internal::profile
