// The debugging engine: a job that can be stopped at any instruction, and moved through both ways.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpemu/error.hpp>

#include "runtime/cli/status.hpp"
#include "runtime/debugger/breakpoint.hpp"

namespace warpemu::cli {
struct Job;
}

namespace warpemu::debugger {

enum class Direction : std::uint8_t { forwards, backwards };

/// Whose instructions a move counts: the focused warp's, its block's, its grid's or everybody's. The schedule is
/// fixed, so others run in between whenever it is their turn.
enum class Scope : std::uint8_t { warp, block, grid, all };

struct Stop {
  enum class Reason : std::uint8_t {
    arrived,
    breakpoint,
    /// The scope has no instruction that way: it has exited, or is at its first.
    end_of_scope,
    /// At the first moment, or at the last, where there may be a `fault`.
    end_of_run,
    /// By `Setup::should_stop`.
    interrupted,
    /// With `Setup::stops_at_findings`, where a watchpoint on its instruction would.
    finding,
  };

  Reason reason = Reason::arrived;
  /// Which breakpoint, the instruction that set it off (none for a copy), and the lanes that did.
  unsigned breakpoint = 0;
  std::optional<Event> event;
  LaneMask lanes = 0;
  /// Why the breakpoint's condition makes no sense here, if it does not.
  std::string complaint;
};

struct Setup {
  /// About how much memory the past may take. What is older is forgotten, and going there runs the job again.
  std::size_t history_bytes = std::size_t{512} << 20;
  /// Asked every thousand instructions or so during a move, on any thread, while the caller waits. It is how a budget,
  /// a stop button or Ctrl-C ends one. It may call `now` and `output`, and nothing else.
  std::function<bool()> should_stop;
  bool stops_at_findings = false;
  /// Whether `conclude` will be called, and whether it also says what matched and what was saved.
  enum class Conclusion : std::uint8_t { none, quiet, full } conclusion = Conclusion::none;
};

/// The job has one schedule: that of its seed or else that of seed 0, in which a warp runs until it waits or
/// has had a long turn, blocks go in order, and grids that may overlap take turns. So a moment always shows the same.
///
/// One thread at a time may use it. Bad requests throw `InputError`, and leave it as it was.
class Session {
 public:
  /// Stops at moment 0, with the focus on the warp that runs first. Throws what `warpemu run` refuses.
  explicit Session(cli::Job job, Setup setup = {});
  ~Session();

  [[nodiscard]] const isa::Module& module() const;
  /// The PTX, by the names of `Function::unit`.
  [[nodiscard]] const std::map<std::string, std::string>& texts() const;

  // Moving. Each leaves the focus on the warp that it stops for.

  /// To the scope's next or previous instruction. Outside the scope, only watchpoints and findings stop a move.
  Stop step(Direction direction, Scope scope = Scope::warp);
  /// As so many steps forwards, one or more, but much faster.
  Stop skip(Scope scope, std::uint64_t count);
  /// The same for the focused warp, over calls.
  Stop next(Direction direction);
  /// Out of the focused warp's call, or past the last instruction of the scope. Backwards, to the call or to the first.
  Stop finish(Direction direction, Scope scope = Scope::warp);
  /// To a breakpoint, or to the end.
  Stop resume(Direction direction);
  /// The same from the start, where a breakpoint counts too.
  Stop run();
  /// Until the focused warp comes to one of the sites.
  Stop advance(std::span<const Site> sites);
  /// These three ignore breakpoints. `enter` goes to a grid's first instruction; `Work::request` is the way out.
  Stop go_to(Moment moment);
  Stop enter(std::uint64_t grid);
  /// Enters a child of the focused grid that has yet to start, by preference the focused warp's, or else its next.
  Stop enter_child();

  unsigned add_breakpoint(Breakpoint breakpoint);
  void replace_breakpoint(unsigned number, Breakpoint breakpoint);
  void remove_breakpoint(unsigned number);
  [[nodiscard]] const std::map<unsigned, Breakpoint>& breakpoints() const;

  // The run, whatever the moment.

  [[nodiscard]] Moment now() const;
  /// The moments that are remembered, which include `now`. The latest is as far as the job has run.
  [[nodiscard]] Moment earliest() const;
  [[nodiscard]] Moment latest() const;
  /// Whether `latest` is the end, and the fault that made it so, if any.
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] const std::optional<KernelFault>& fault() const;
  /// The thread that the fault blames.
  [[nodiscard]] std::optional<Thread> culprit() const;
  /// Once it has ended, ends it as `warpemu run` does, on the console: the tools' reports, the fault and the results.
  [[nodiscard]] cli::Status conclude();

  /// Empty for the end, and for a moment that is not remembered.
  [[nodiscard]] std::optional<Event> event_at(Moment moment) const;
  /// A warp's remembered instructions: up to `before` from before `moment`, and up to `after` from it on.
  [[nodiscard]] std::vector<Event> history(const WarpId& warp, Moment moment, std::size_t before,
                                           std::size_t after) const;
  /// For a remembered moment. At `latest` it runs the instruction and takes it back.
  [[nodiscard]] Details details(Moment moment);
  /// Up to `latest`, by id. Beyond the first 10,000, what ended before `earliest` is missing.
  [[nodiscard]] std::vector<Work> work() const;
  [[nodiscard]] std::optional<Work> find_work(std::uint64_t id) const;
  /// Up to `latest`, if the job asks for the sanitizer.
  [[nodiscard]] const std::vector<Finding>& findings() const;

  // The state now.

  /// Empty only when the job runs no instruction at all.
  [[nodiscard]] std::optional<WarpId> focus() const;
  /// Any warp of a block that has started, and that had not ended at `earliest`.
  void set_focus(const WarpId& warp);

  /// Those of the blocks that have started and not ended, and of the focused one, in order.
  [[nodiscard]] std::vector<WarpState> warps() const;
  [[nodiscard]] WarpState warp(const WarpId& warp) const;
  /// Where a lane is, and then the calls that led there. An exited lane is where it exited.
  [[nodiscard]] std::vector<Site> backtrace(const WarpId& warp, unsigned lane) const;
  /// All those of a lane's call, or of the one `up` calls above it, in the order of `Function::registers`.
  [[nodiscard]] std::vector<Register> registers(const WarpId& warp, unsigned lane, unsigned up = 0) const;
  /// An expression's value in the lanes of that call, named by its text. `written` has the lanes where it has one.
  [[nodiscard]] Register evaluate(std::string_view expression, const WarpId& warp, unsigned lane,
                                  unsigned up = 0) const;
  /// Empty unless the expression is a whole array, a range such as `y[2:10]`, or `PLACE@COUNT`.
  [[nodiscard]] std::optional<Symbol> find_array(std::string_view expression, const WarpId& warp, unsigned lane,
                                                 unsigned up = 0) const;
  /// A watchpoint for writes to the register that an expression names, or to the memory that it names in that lane.
  [[nodiscard]] Breakpoint watch_on(std::string_view expression, const WarpId& warp, unsigned lane,
                                    unsigned up = 0) const;

  /// The job's buffers, the module's variables, and the shared variables of the focused block.
  [[nodiscard]] std::vector<Symbol> symbols() const;
  /// The same for any call, with its local variables and the kernel's parameters.
  [[nodiscard]] std::vector<Symbol> symbols(const WarpId& warp, unsigned lane, unsigned up = 0) const;
  /// These two refuse a range that is not all valid.
  void require_memory(const Range& range) const;
  [[nodiscard]] std::vector<std::byte> read(const Range& range) const;
  /// What kernels have printed, from byte `first` on. Of what came before `earliest`, only the last MiB is kept.
  [[nodiscard]] std::string output(std::uint64_t first = 0) const;
  [[nodiscard]] std::uint64_t output_bytes() const;

  /// Who last wrote what an `OnMemory` or an `OnRegister` watches, before now. Empty if nothing has since the start.
  [[nodiscard]] std::optional<Write> last_write(const Breakpoint& watch);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpemu::debugger
