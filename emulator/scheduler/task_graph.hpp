// What must wait for what: streams, events, parents and tail launches. The scheduler's lock guards it all.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/scheduler/dispatcher.hpp"

namespace warpemu::emulator {

class TaskGraph {
 public:
  /// What the graph asks of its owner.
  struct Hooks {
    std::function<void(Task&)> run_host_function;
    std::function<void()> wake_waiters;
    std::function<bool()> is_stopping;
  };

  TaskGraph(Environment& environment, Dispatcher& dispatcher, LaunchPool& pool, Hooks hooks);

  /// Queues a task behind its stream and behind `after`. Its item, stream, parent and brood must be set.
  void add(const Ticket& task, std::span<const Ticket> after, const WarpEvent* requester = nullptr);
  void add_tail(Grid& parent, Item item);

  /// When a worker or the host's thread takes up a task's item.
  void start(Task& task);
  /// When the item is done or, for a grid, when its own blocks are.
  void end(Task& task);

  /// The host has found these done.
  void note_host_wait(std::span<const Ticket> tickets);

  /// Null when the stream is idle, unless its ticket is kept for an observer.
  [[nodiscard]] Ticket last_in(StreamId stream) const;
  /// All that the host has submitted is done when these are.
  [[nodiscard]] std::vector<Ticket> last_of_host() const;
  [[nodiscard]] bool is_idle() const { return host_streams_.empty(); }
  /// How many of the host's grids could start, were it not for the device's limit.
  [[nodiscard]] std::size_t queued_grids() const { return queued_grids_.size(); }
  /// The host's oldest task that runs a grid, or null.
  [[nodiscard]] const Grid* oldest_grid() const;

  /// A task some thousands back in the stream, for the host to wait for so that queues stay short. Mostly null.
  [[nodiscard]] Ticket pace(StreamId stream);

 private:
  struct HostStream {
    Ticket last;
    std::uint64_t submitted = 0;
    Ticket milestone;
  };

  std::unordered_map<StreamId, Ticket>& kept_beside(const Task& task) {
    return task.parent != nullptr ? kept_nested_tickets_ : kept_tickets_;
  }

  void name(Item& item);
  void follow(const Ticket& task, const Ticket& predecessor);
  void release(Ticket task);
  void begin_item(Task& task);
  void complete_due_tasks();
  void complete_item(Task& task);
  void retire(Task& task);
  void leave_stream(const Ticket& task);
  void report(const Item& item, void (Observer::*event)(const WorkEvent&), const Task* task = nullptr);

  Environment& environment_;
  Dispatcher& dispatcher_;
  LaunchPool& pool_;
  Hooks hooks_;
  /// Null unless the observer watches order.
  Observer* order_observer_;
  std::uint64_t items_named_ = 0;
  std::uint64_t events_reported_ = 0;
  std::unordered_map<StreamId, HostStream> host_streams_;
  std::unordered_map<StreamId, Ticket> nested_streams_;
  /// For such an observer, the last tasks of idle streams: what comes after them is ordered by them, however late.
  std::unordered_map<StreamId, Ticket> kept_tickets_;
  /// Those of kernels' streams, of which there may be millions, so that the host's questions need not look at them.
  std::unordered_map<StreamId, Ticket> kept_nested_tickets_;
  /// The host's grids that the device runs at once, oldest first, and those that wait for a place among them.
  std::vector<Task*> running_grids_;
  std::deque<Task*> queued_grids_;
  /// Tasks whose item is complete. A list and not recursion, since chains have any length.
  std::vector<Task*> due_;
};

}  // namespace warpemu::emulator
