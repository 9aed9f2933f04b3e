// The scheduler's records of submitted work. Unless a comment says otherwise, its lock guards them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "emulator/interpreter/state.hpp"
#include "emulator/scheduler/work.hpp"

namespace warpemu::emulator {

class Scheduler;

/// Clusters `[first, end)` of a grid.
struct ClusterRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - first; }
};

/// One piece of work, with its name in traces.
struct Item {
  std::variant<Marker, std::unique_ptr<Grid>, Transfer, HostFunction> work;
  std::uint64_t id = 0;
  /// The id of the grid that asked for it; 0 for the host.
  std::uint64_t requester = 0;
  StreamId stream = no_stream;
};

/// The streams and events that a grid's threads have made. They have their own lock.
struct Handles {
  std::mutex mutex;
  std::set<StreamId> streams;
  std::map<std::uint64_t, Ticket> events;
};

struct Grid {
  /// Throws `std::bad_alloc`, and a `Fault` when the kernel needs something unsupported.
  Grid(LaunchRequest request, const Grid* parent, Scheduler& owner);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  [[nodiscard]] bool can_admit() const { return !returned.empty() || (fresh.size() != 0 && suspended < capacity); }

  // Constant while it runs.
  Scheduler& scheduler;
  Launch launch;
  /// Null when only the interpreter may run it.
  jit::Variants* variants = nullptr;
  Task* task = nullptr;
  /// For a tail launch, the kernel that asked for it. It is of the same module.
  const isa::Function* tail_of = nullptr;
  std::uint64_t clusters = 0;
  /// How many of them the device could hold at once.
  std::uint64_t capacity = 0;
  /// That of the host's launch which it stems from.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  /// The allocation behind a cooperative grid's barrier, or zero.
  std::uint64_t workspace = 0;

  /// Clusters that have not started: those never handed out, and those that a worker gave back.
  ClusterRange fresh;
  std::vector<ClusterRange> returned;
  std::uint64_t suspended = 0;
  std::uint64_t finished = 0;
  /// How many clusters a worker takes at once.
  std::uint64_t batch = 1;
  bool has_started = false;
  /// One of its clusters has waited. Batches would then make each wait for many.
  bool has_waited = false;
  /// Whether the dispatcher has it among those that can admit clusters.
  bool is_listed = false;

  std::uint64_t open_children = 0;
  /// What follows it and its other children, in order.
  std::vector<Item> tails;

  /// Streams of its children whose last ticket is kept for an observer.
  std::vector<StreamId> kept_streams;

  Handles handles;
  /// Parameter buffers that its threads have taken and not launched.
  std::atomic<std::int64_t> open_buffers = 0;
};

/// What one block has asked for.
struct Brood {
  /// Its implicit stream.
  StreamId stream = no_stream;
  std::uint64_t unfinished = 0;
  /// The key under which the dispatcher keeps the block while it waits for them, or zero.
  std::uint64_t sleeper = 0;
};

/// A node of the graph of dependencies. A tail launch takes over the task of its parent, so that a chain of them
/// needs no more memory than one.
struct Task {
  Item item;
  /// Tail launches that are still to come, the next one last.
  std::vector<Item> later;
  std::uint64_t tails_begun = 0;
  StreamId stream = no_stream;

  /// Null for the host's work.
  Grid* parent = nullptr;
  std::shared_ptr<Brood> brood;
  /// How many unfinished grids are above it. Constant.
  std::uint64_t nesting = 0;

  std::uint32_t blockers = 0;
  /// As a rule there is just one: the next in its stream.
  Ticket first_dependent;
  std::vector<Ticket> other_dependents;
  /// Keeps it alive from its start to its end.
  Ticket self;
  /// The host has named no stream for it, so only its ticket can make other work follow it.
  bool is_streamless = false;
  /// Such a task has a successor, whose ticket is kept for an observer in place of its own.
  bool is_superseded = false;
  bool holds_grid_slot = false;
  bool is_awaited = false;
  bool is_done = false;
  /// When a marker was reached, as `Environment::now` gives it.
  std::uint64_t end_time = 0;
  Notes notes;
};

}  // namespace warpemu::emulator
