// The commands that say who is where, and choose whom the others are about.
#include <algorithm>

#include "emulator/facts.hpp"
#include "emulator/lanes.hpp"
#include "emulator/observers/labels.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/columns.hpp"
#include "runtime/debugger/labels.hpp"
#include "runtime/debugger/terminal/values.hpp"
#include "runtime/debugger/terminal/verb.hpp"

namespace warpemu::debugger {
namespace {

using cli::refuse;
using emulator::lane_bit;
using Takes = Verb::Takes;

/// A backtrace leaves out the middle of a deeper recursion.
constexpr std::size_t most_frames = 60;

isa::Extent read_point(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> parts = cli::split(text, ',');
  isa::Extent point{};
  if (parts.size() > point.size()) refuse("expected X, X,Y or X,Y,Z, not {}", cli::quote(text));
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    point[axis] = static_cast<std::uint32_t>(read_number(parts[axis], "an index"));
  }
  return point;
}

void show_thread(Terminal& terminal) {
  const WarpId warp = terminal.warp();
  const isa::Extent block = terminal.grid().block;
  say("Lane {} is thread {}.", terminal.lane,
      label_point(emulator::point_at(warp.warp * warp_size + terminal.lane, block)));
  terminal.show_focus(true);
}

void focus_on_lane(Terminal& terminal, const WarpId& warp, unsigned lane) {
  // It refuses a lane that the warp lacks.
  static_cast<void>(terminal.session.backtrace(warp, lane));
  terminal.focus_on(warp, lane_bit(lane));
}

void choose_lane(Terminal& terminal, std::string_view arguments) {
  if (!arguments.empty()) focus_on_lane(terminal, terminal.warp(), read_number(arguments, "a lane"));
  show_thread(terminal);
}

void choose_thread(Terminal& terminal, std::string_view arguments) {
  if (arguments.empty()) return show_thread(terminal);
  WarpId warp = terminal.warp();
  const auto [x, y, z] = read_point(arguments);
  const isa::Extent size = terminal.grid().block;
  if (x >= size[0] || y >= size[1] || z >= size[2]) {
    refuse("there is no thread {}: a block's size is {}", label_point({x, y, z}), emulator::label_extent(size));
  }
  const std::uint32_t index = (z * size[1] + y) * size[0] + x;
  warp.warp = index / warp_size;
  focus_on_lane(terminal, warp, index % warp_size);
  show_thread(terminal);
}

void choose_warp(Terminal& terminal, std::string_view arguments) {
  WarpId warp = terminal.warp();
  if (!arguments.empty()) warp.warp = static_cast<std::uint32_t>(read_number(arguments, "a warp"));
  terminal.focus_on(warp);
  terminal.show_focus(true);
}

void choose_block(Terminal& terminal, std::string_view arguments) {
  if (!arguments.empty()) terminal.focus_on({terminal.warp().grid, read_point(arguments)});
  terminal.show_focus(true);
}

void choose_grid(Terminal& terminal, std::string_view arguments) {
  if (arguments.empty()) return terminal.show_focus(true);
  const std::uint64_t grid = read_number(arguments, "a grid", UINT64_MAX);
  const std::vector<WarpState> warps = terminal.session.warps();
  const auto running =
      std::ranges::find_if(warps, [&](const WarpState& w) { return w.id.grid == grid && w.live != 0; });
  terminal.focus_on(running != warps.end() ? running->id : WarpId{grid});
  terminal.show_focus(true);
}

void add_rows(cli::Rows& rows, const Terminal& terminal, const WarpState& warp) {
  const auto add = [&](LaneMask lanes, std::string state, std::string where) {
    const bool has_focus = warp.id == terminal.warp() && (lanes & lane_bit(terminal.lane)) != 0;
    rows.push_back({has_focus ? "*" : "", std::to_string(warp.id.grid), label_point(warp.id.block),
                    std::to_string(warp.id.warp), list_lanes(lanes), std::move(state), std::move(where)});
  };
  for (const Group& group : warp.groups) add(group.lanes, label_wait(group), terminal.describe(group.site));
  if (warp.live != warp.lanes) add(warp.lanes & ~warp.live, "exited", "");
}

void show_warps(const Terminal& terminal, const std::vector<WarpState>& warps) {
  cli::Rows rows = {{"", "Grid", "Block", "Warp", "Lanes", "State", "Where"}};
  for (const WarpState& warp : warps) add_rows(rows, terminal, warp);
  cli::console::print(cli::in_columns(rows));
}

void list_warps(Terminal& terminal, std::string_view /*arguments*/) { show_warps(terminal, terminal.session.warps()); }

void list_groups(Terminal& terminal, std::string_view /*arguments*/) {
  show_warps(terminal, {terminal.session.warp(terminal.warp())});
}

std::string label_request(const Terminal& terminal, const Work& work) {
  if (!work.request) return "the host";
  return fmt::format("{} at {}, moment {}", label_warp(work.request->warp),
                     label_place(place_in_language(terminal, work.request->site)), work.request->moment);
}

void list_grids(Terminal& terminal, std::string_view /*arguments*/) {
  const Moment now = terminal.session.now();
  const std::uint64_t focused = terminal.session.focus().value_or(WarpId{}).grid;
  cli::Rows rows = {{"", "Grid", "Kernel", "Blocks", "Threads", "State", "From"}};
  for (const Work& work : terminal.session.work()) {
    if (work.submitted > now) continue;
    const bool is_grid = work.kernel != nullptr;
    const char* state = work.ended.value_or(now + 1) <= now     ? "done"
                        : work.started.value_or(now + 1) <= now ? "running"
                                                                : "pending";
    rows.push_back({work.id == focused ? "*" : "", std::to_string(work.id),
                    is_grid ? internal::readable_name(work.kernel->name) : fmt::format("({})", work.name),
                    is_grid ? emulator::label_extent(work.grid) : "", is_grid ? emulator::label_extent(work.block) : "",
                    state, label_request(terminal, work)});
  }
  cli::console::print(cli::in_columns(rows));
}

void show_frame(const Terminal& terminal, std::size_t number, const Site& site) {
  say("#{:<2} {}", number, terminal.describe(site));
  const std::vector<Place> places = own_places(terminal.session.module(), site);
  for (std::size_t i = places.size(); i > 1; --i) say("      inlined at {}", label_place(places[i - 2]));
}

void backtrace(Terminal& terminal, std::string_view /*arguments*/) {
  const Session& session = terminal.session;
  const std::vector<Site> sites = session.backtrace(terminal.warp(), terminal.lane);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (i == most_frames / 2 && sites.size() > most_frames) {
      say("    and {}", cli::counted(sites.size() - most_frames, "more call"));
      i = sites.size() - most_frames / 2;
    }
    show_frame(terminal, i, sites[i]);
  }
  std::optional<Work> work = session.find_work(terminal.warp().grid);
  for (; work && work->request; work = session.find_work(work->parent)) {
    say("grid {} was launched by {}", work->id, label_request(terminal, *work));
  }
}

void choose_frame(Terminal& terminal, std::uint64_t number) {
  const std::vector<Site> sites = terminal.session.backtrace(terminal.warp(), terminal.lane);
  if (number >= sites.size()) refuse("lane {} is in {}", terminal.lane, cli::counted(sites.size(), "frame"));
  terminal.up = static_cast<unsigned>(number);
  terminal.listed.reset();
  show_frame(terminal, number, sites[number]);
  terminal.show_line(sites[number], terminal.language);
}

void frame(Terminal& terminal, std::string_view arguments) {
  choose_frame(terminal, arguments.empty() ? terminal.up : read_number(arguments, "a frame"));
}

void up(Terminal& terminal, std::string_view arguments) {
  const std::size_t outermost = terminal.session.backtrace(terminal.warp(), terminal.lane).size() - 1;
  if (terminal.up == outermost) refuse("this is the outermost frame");
  choose_frame(terminal, terminal.up + std::min(read_count(arguments), outermost - terminal.up));
}

void down(Terminal& terminal, std::string_view arguments) {
  if (terminal.up == 0) refuse("this is the innermost frame");
  choose_frame(terminal, terminal.up - std::min<std::uint64_t>(read_count(arguments), terminal.up));
}

}  // namespace

std::vector<Verb> focusing_verbs() {
  return {
      {"info warps", "w threads blocks", "", "Where the lanes of all resident warps are.", Takes::nothing, list_warps},
      {"info lanes", "", "", "The same for this warp.", Takes::nothing, list_groups},
      {"info grids", "launches kernels", "", "The grids and copies that have been launched.", Takes::nothing,
       list_grids},
      {"backtrace", "bt where", "", "The lane's calls, and the launches above them.", Takes::nothing, backtrace},
      {"frame", "f", "[N]", "Choose one of those calls.", Takes::text, frame},
      {"up", "", "[N]", "Choose the caller.", Takes::text, up, true},
      {"down", "", "[N]", "Choose the callee.", Takes::text, down, true},
      {"lane", "", "[N]", "Choose a lane of the warp.", Takes::text, choose_lane},
      {"warp", "", "[N]", "Choose a warp of the block.", Takes::text, choose_warp},
      {"thread", "t", "[X[,Y[,Z]]]", "Choose both, by a thread's index.", Takes::text, choose_thread},
      {"block", "", "[X[,Y[,Z]]]", "Choose a block of the grid.", Takes::text, choose_block},
      {"grid", "", "[N]", "Choose a grid.", Takes::text, choose_grid},
  };
}

}  // namespace warpemu::debugger
