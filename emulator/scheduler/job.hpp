// What a worker does between two visits to the scheduler.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "emulator/scheduler/task.hpp"
#include "emulator/scheduler/vigil.hpp"

namespace warpemu::emulator {

/// A cluster that has started and not finished.
struct Resident {
  Cluster cluster;
  Vigil vigil;
};

/// One of three: a transfer, new clusters of a grid, or a resident cluster of it.
struct Job {
  Task* transfer = nullptr;
  Grid* grid = nullptr;
  /// The worker leaves here those that it did not start.
  ClusterRange range;
  /// The worker leaves here the cluster that it did not finish.
  std::unique_ptr<Resident> resident;
  bool is_resumed = false;
  std::uint64_t epoch = 0;

  // What came of it.
  std::uint64_t finished = 0;
  /// Of new clusters, when there are more to come.
  std::chrono::nanoseconds duration{};
  /// Of the unfinished cluster.
  std::uint32_t turns = 0;
  Contacts last_contacts;
  bool is_idle = false;
  bool is_stuck = false;
  /// Whether it did anything but wait.
  bool has_progressed = false;
  std::unique_ptr<Fault> fault;
};

}  // namespace warpemu::emulator
