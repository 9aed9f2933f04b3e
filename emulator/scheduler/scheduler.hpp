// Runs all of a machine's work: launches, nested launches, copies and host functions, in streams.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/scheduler/work.hpp"
#include "emulator/settings.hpp"

namespace warpemu::emulator {

struct Context;

struct GridProgress {
  std::string kernel;
  std::uint64_t blocks_done = 0;
  std::uint64_t blocks = 0;
};

/// Any thread may call it, but neither a transfer nor a host function may wait.
///
/// The first fault stops everything. Until `clear_fault`, work counts as done without running.
/// Under a schedule seed, work runs only while the host waits or asks, so that the host's timing decides nothing.
class Scheduler {
 public:
  /// None for as long as it takes; zero to ask without waiting.
  using Patience = std::optional<std::chrono::nanoseconds>;

  explicit Scheduler(Environment& environment);
  /// Stops what is still running.
  ~Scheduler();

  [[nodiscard]] StreamId new_stream();

  /// Queues work behind the stream's and behind `after`. It blocks only when the stream is thousands ahead of the
  /// device. Throws `std::bad_alloc`, and a `Fault` for a kernel that needs something unsupported or for lack of
  /// threads. A caller that must not block gives `milestone`, and waits later for any ticket that is stored there.
  Ticket submit(StreamId stream, Work work, std::span<const Ticket> after = {}, Ticket* milestone = nullptr);
  /// Null when the stream is idle; but see `Observer::watches_order`.
  [[nodiscard]] Ticket last_in(StreamId stream) const;
  /// All that the host has submitted so far is done when these are.
  [[nodiscard]] std::vector<Ticket> last_in_all_streams() const;

  /// Says whether they are all done.
  bool wait(std::span<const Ticket> tickets, Patience patience = {});
  bool wait(const Ticket& ticket, Patience patience = {}) { return wait({&ticket, 1}, patience); }
  bool wait_for_all_streams(Patience patience = {}) { return wait(last_in_all_streams(), patience); }
  /// When a `Marker` was reached, as `Environment::now` gives it; empty until then.
  [[nodiscard]] std::optional<std::uint64_t> time_of(const Ticket& marker) const;

  /// Null unless there has been one.
  [[nodiscard]] std::shared_ptr<const Fault> fault() const;
  /// If there has been a fault, waits until all is dropped, and lets work run again. One caller gets the fault.
  [[nodiscard]] std::shared_ptr<const Fault> clear_fault();
  /// Stops what is running with a fault that says where it was.
  void interrupt();

  [[nodiscard]] GridProgress progress() const;

  /// Only while there is no work. Even then a worker may be looking for some, and so reading the limits.
  void set_limits(const Limits& limits);

  /// A hang is an error only when the host cannot end it. That is so when all its threads wait here without a limit, or
  /// from this call until the next `submit`.
  void promise_no_more_work();
  /// Otherwise, after some seconds, `warn` gets the report. It is called on a worker.
  void on_possible_hang(std::function<void(const Fault&)> warn);

  // For the threads of running kernels. The context says whose.

  /// Names the block's own stream, and the grid's stream of tail launches.
  static constexpr StreamId implicit_stream = ~StreamId{0};
  static constexpr StreamId tail_stream = ~StreamId{1};

  enum class Admission : std::uint8_t { accepted, must_wait, refused };
  /// When the pool of pending launches is full, the thread must wait for some to start. If none can, the work is
  /// refused, unless the pool `may_overflow`.
  [[nodiscard]] Admission submit_nested(Context& context, const WarpEvent& requester, StreamId stream, Work work,
                                        bool may_overflow, std::span<const Ticket> after = {});
  [[nodiscard]] Ticket last_in_nested(const Context& context, StreamId stream) const;
  [[nodiscard]] bool has_unfinished_children(const Context& context) const;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace warpemu::emulator
