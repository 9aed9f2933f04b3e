// Running jobs, outside the scheduler's lock.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <random>

#include "emulator/jit/runner.hpp"
#include "emulator/scheduler/job.hpp"

namespace warpemu::emulator {

/// What workers look at between turns.
struct Signals {
  /// After a fault, everything counts as finished without running.
  std::atomic<bool> is_stopping = false;
  std::atomic<bool> is_interrupted = false;
  /// Something that has started is waiting for a worker.
  std::atomic<bool> is_contended = false;
};

class Worker {
 public:
  /// With `random`, clusters run in short turns, which it decides.
  Worker(Environment& environment, const Signals& signals, std::mt19937_64* random);

  /// Does what a grid needs before its first cluster starts.
  void prepare(Launch& launch);
  void run(Job& job);

 private:
  void run_new_clusters(Job& job);
  [[nodiscard]] const jit::Compiled* find_compiled(const Grid& grid) const;
  /// Runs the job's new clusters until one is left to the interpreter, and says whether one is.
  bool run_compiled(Job& job, const jit::Compiled& compiled);
  void note_interpreted(const Job& job, std::uint64_t steps) const;
  [[nodiscard]] std::optional<Trap> cause_to_stop(const Grid& grid) const;
  /// Says whether the cluster has finished.
  bool run_turns(Job& job, Resident& resident, bool checks_time);

  Environment& environment_;
  const Signals& signals_;
  std::mt19937_64* random_;
  GlobalMemory::Reader reader_;
  Context context_;
  jit::Runner runner_;
  /// The memory of a finished cluster, for the next one.
  std::unique_ptr<Resident> spare_;
};

}  // namespace warpemu::emulator
