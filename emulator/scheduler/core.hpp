// The scheduler's state, its one lock, and the loop that workers run.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "emulator/scheduler/scheduler.hpp"
#include "emulator/scheduler/task_graph.hpp"
#include "emulator/scheduler/threads.hpp"
#include "emulator/scheduler/worker.hpp"

namespace warpemu::emulator {

/// Every function but `lock`, the constructor and the destructor needs the lock.
class Scheduler::Core {
 public:
  using Lock = std::unique_lock<std::mutex>;

  explicit Core(Environment& machine);
  ~Core();

  /// It is held only briefly, so trying for a while is much cheaper than sleeping.
  [[nodiscard]] Lock lock() const;

  /// Gets what running that would need, while the host can still be told of a failure. Throws as `submit` does.
  void prepare_for(const Item& item);
  /// Says that the host has added work or otherwise changed what could run.
  void note_host_call();
  /// Starts another worker, if there is a job that no other is on its way to.
  void recruit();
  bool wait(Lock& lock, std::span<const Ticket> tickets, Patience patience);
  void stop(std::shared_ptr<const Fault> cause);

  Environment& environment;
  std::atomic<StreamId> streams_made = 0;
  Signals signals;
  LaunchPool pool;
  std::shared_ptr<const Fault> fault;
  bool host_is_done = false;
  std::function<void(const Fault&)> warn;

 private:
  using Clock = std::chrono::steady_clock;

  struct Waiter {
    /// Those not yet known to be done.
    std::span<const Ticket> tickets;
    bool has_limit;
    /// Under a seed, how many jobs a question lets run.
    std::optional<unsigned> jobs_left;

    [[nodiscard]] bool is_satisfied();
    [[nodiscard]] bool is_over() { return is_satisfied() || jobs_left == 0U; }
  };

  /// A time in which every resident cluster is stuck.
  struct Stall {
    Clock::time_point start = Clock::now();
    bool host_was_helpless = false;
    bool has_warned = false;
  };

  void add_spare_worker();
  void work() noexcept;
  void do_jobs(Lock& lock);
  [[nodiscard]] bool find_job(Lock& lock, Job& job);
  [[nodiscard]] bool passes_seeded_gate(Lock& lock);
  void begin(Job& job, Worker& worker);
  void settle(Job& job);
  void watch_full_pool(const Job& job);
  void expire_interrupt();
  void run_host_function(Task& task);
  void rest(Lock& lock, std::chrono::nanoseconds duration);
  /// Lets go of the lock for a moment, unless another worker is doing so. Says whether it did.
  [[nodiscard]] bool linger(Lock& lock);
  void handle_stall(Lock& lock);
  [[nodiscard]] bool host_is_helpless();
  [[nodiscard]] Fault describe_hang(std::string message) const;

  mutable std::mutex mutex_;
  std::optional<std::mt19937_64> random_;
  unsigned threads_;

 public:
  Dispatcher dispatcher;
  TaskGraph graph;

 private:
  std::condition_variable host_news_;
  std::condition_variable worker_news_;
  std::vector<Waiter*> waiters_;
  /// Those in `work`, or on their way there; those of them that have a job; and whether one waits for time to pass.
  unsigned workers_ = 0;
  unsigned busy_workers_ = 0;
  bool has_resting_worker_ = false;
  /// Set when a lingering worker should look for a job.
  std::atomic<bool> is_called_back_ = false;
  bool has_lingering_worker_ = false;
  std::uint64_t host_calls_since_wait_ = 0;
  std::vector<std::unique_ptr<Worker>> spare_workers_;
  bool is_prepared_ = false;
  unsigned host_functions_ = 0;
  std::optional<Stall> stall_;
  /// Under a seed: the host has been silent for so long that it may be waiting for a kernel without saying so.
  bool runs_unasked_ = false;
  Arena arena_;
  ThreadPool host_thread_;
};

}  // namespace warpemu::emulator
