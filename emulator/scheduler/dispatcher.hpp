// Which job is next. The scheduler's lock guards it all.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "emulator/scheduler/job.hpp"

namespace warpemu::emulator {

/// The pool that launches by kernels stay in until they start.
struct LaunchPool {
  std::uint64_t pending = 0;
  /// It is full, and nothing in it can start: launches fail rather than wait.
  bool is_exhausted = false;
  /// For how long it has been full while clusters did nothing but poll.
  std::uint64_t polling_turns = 0;
};

/// Clusters that have started go first, and the newest children next, so that few of either are alive at once. More
/// are admitted when those that have started only wait, up to what the device could hold of each grid.
class Dispatcher {
 public:
  /// With `random`, it picks among the jobs by chance.
  Dispatcher(Environment& environment, const LaunchPool& pool, unsigned threads, std::mt19937_64* random);

  void add(Grid& grid);
  void add(Task& transfer) { transfers_.push_back(&transfer); }
  /// For a grid that is dropped with clusters still to admit.
  void forget(Grid& grid);

  /// Fills in an empty job, if there is one to do.
  [[nodiscard]] bool next(Job& job, bool others_are_running);
  /// Takes back what the worker left of a job on a grid.
  void settle(Job& job);

  /// Says that memory may have changed, so that what was stuck may not be.
  void note_change();
  /// A chain of tail launches may be waiting for an older grid, which must not starve however full the pool is.
  void note_tail_launch(std::uint64_t place_in_chain);
  void wake_parent(Brood& brood);
  /// After a fault, lets every cluster come up, to be dropped.
  void wake_all();

  /// Errs towards yes.
  [[nodiscard]] bool has_jobs() const;
  [[nodiscard]] bool is_contended() const {
    return !runnable_.empty() || !stuck_.empty() || !sleeping_.empty() || !transfers_.empty();
  }
  /// When the first cluster in `nanosleep` is due, as `Environment::now` gives it.
  [[nodiscard]] std::optional<std::uint64_t> next_alarm() const;
  [[nodiscard]] bool has_stuck_clusters() const { return !stuck_.empty() || !awaiting_pool_.empty(); }
  /// Those that are stuck, and then the parents that wait for them.
  [[nodiscard]] std::vector<const Cluster*> waiting_clusters() const;

 private:
  using Residents = std::deque<std::unique_ptr<Resident>>;

  [[nodiscard]] std::uint64_t pool_limit() const { return environment_.settings().limits.pending_launches; }
  [[nodiscard]] bool pool_has_room() const { return pool_.pending < pool_limit() || pool_.is_exhausted; }
  [[nodiscard]] bool chance(std::uint64_t one_in) const { return random_ != nullptr && (*random_)() % one_in == 0; }
  void wake_those_due();
  void wake_stuck();
  bool take_transfer(Job& job);
  bool resume(Job& job, Residents& residents);
  bool admit(Job& job, bool others_are_running);
  bool admit_from(Job& job, std::deque<Grid*>& grids, bool takes_newest);
  [[nodiscard]] ClusterRange take_clusters(Grid& grid) const;
  void suspend(Job& job);
  void earn_credit(const Job& job);

  Environment& environment_;
  const LaunchPool& pool_;
  unsigned threads_;
  std::mt19937_64* random_;

  std::deque<Task*> transfers_;
  std::deque<Grid*> host_grids_;
  std::deque<Grid*> child_grids_;
  std::uint64_t admissions_ = 0;
  bool oldest_is_next_ = false;
  std::uint64_t turns_of_oldest_ = 0;
  /// At 1, the next job admits a cluster although others could be resumed.
  double credit_ = 0;

  Residents runnable_;
  Residents stuck_;
  Residents awaiting_pool_;
  std::multimap<std::uint64_t, std::unique_ptr<Resident>> sleeping_;
  std::map<std::uint64_t, std::unique_ptr<Resident>> awaiting_children_;
  std::uint64_t parents_seen_ = 0;
  std::uint64_t epoch_ = 0;
  std::uint64_t jobs_since_stuck_ran_ = 0;
};

}  // namespace warpemu::emulator
