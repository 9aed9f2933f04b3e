// A session as `warpemu debug` presents it: the state that its commands share.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "runtime/cli/status.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/debugger/terminal/sources.hpp"

namespace warpemu::debugger {

/// A line of an answer.
template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  cli::console::print(fmt::format(format, std::forward<Args>(args)...) + '\n');
}

/// Whose lines `step`, `next`, `list` and `break` mean.
enum class Language : std::uint8_t { ptx, cuda };

/// What a breakpoint was to its user.
struct Request {
  /// The location, or the expression that is watched.
  std::string text;
  /// That of the elements of watched memory.
  isa::Type type = isa::Type::none;
  bool is_temporary = false;
};

class Terminal {
 public:
  /// The job's timeout bounds each command.
  Terminal(const cli::Job& job, bool quiet);

  /// The focus. These refuse a job that runs no instruction.
  [[nodiscard]] WarpId warp() const;
  [[nodiscard]] Site site() const;
  [[nodiscard]] Work grid() const;
  [[nodiscard]] std::vector<Symbol> symbols() const { return session.symbols(warp(), lane, up); }
  [[nodiscard]] bool is_at_end() const { return session.has_ended() && session.now() == session.latest(); }
  /// Goes to the innermost call of that lane or else, if it is none of `lanes`, of the first of them.
  void focus_on(const WarpId& id, LaneMask lanes = 0);

  /// Runs a command, whose moves Ctrl-C or the timeout can end. Says whether Ctrl-C was pressed.
  bool obey(const std::function<void()>& command);
  /// Makes some moves, with what kernels print meanwhile. Then it says where they led.
  void move(const std::function<Stop()>& moves, Language shown = Language::ptx);
  /// The same, and says in full where that is.
  void jump(const std::function<Stop()>& moves);
  /// For a command that is made of many moves.
  [[nodiscard]] bool should_stop();

  /// `FUNCTION at FILE:LINE`
  [[nodiscard]] std::string describe(const Site& site) const;
  /// Says who is where, as far as that is news or `in_full`. In CUDA, it leaves out the line of PTX.
  void show_focus(bool in_full, Language shown = Language::ptx);
  void show_line(const Site& site, Language shown = Language::ptx);

  Session session;
  Sources sources{session};
  unsigned lane = 0;
  /// How many calls above the lane's own the focus is.
  unsigned up = 0;
  Language language;
  std::map<unsigned, Request> requests;
  /// By number, the arguments of a `print` that follows each move.
  std::map<unsigned, std::string> displays;
  /// Where a further `list` starts.
  std::optional<Place> listed;
  cli::Status status = cli::Status::success;
  bool has_quit = false;

 private:
  using Clock = std::chrono::steady_clock;

  void show_output();
  void show_stop(const Stop& stop, Moment start, Language shown);
  void show_breakpoint(const Stop& stop, bool went_forwards);
  void show_end();

  std::chrono::duration<double> timeout_;
  /// It exists during a command.
  std::optional<cli::InterruptCatcher> interrupt_;
  Clock::time_point command_start_;
  bool is_moving_ = false;
  Clock::time_point progress_shown_;
  std::uint64_t output_shown_ = 0;
  bool output_line_is_open_ = false;
  bool has_concluded_ = false;
  /// The call that was last shown, by its warp, function and depth, and its lanes.
  std::optional<std::tuple<WarpId, const isa::Function*, std::uint32_t>> focus_shown_;
  LaneMask lanes_shown_ = 0;
  Place source_shown_;
};

}  // namespace warpemu::debugger
