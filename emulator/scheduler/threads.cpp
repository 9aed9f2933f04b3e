#include "emulator/scheduler/threads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include "emulator/float_mode.hpp"
#include "emulator/scheduler/loaded_objects.hpp"

namespace warpemu::emulator {
namespace {

constinit std::atomic<unsigned> pool_threads = 0;
/// Those that have had a task from here.
constinit std::atomic<unsigned> tbb_threads = 0;
constinit std::atomic<unsigned> forks = 0;
constinit thread_local bool is_at_work = false;

/// Counts a thread for as long as it lives.
class Tally {
 public:
  explicit Tally(std::atomic<unsigned>& threads) : threads_(threads) { ++threads_; }
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally() { --threads_; }

 private:
  std::atomic<unsigned>& threads_;
};

void count_tbb_thread() { thread_local const Tally tally(tbb_threads); }

/// The thread sanitizer cannot see that TBB starts a task after it was queued, but it sees a mutex.
void show_order_to_sanitizer() {
  static constinit std::mutex mutex;
  const std::scoped_lock lock(mutex);
}

constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;

/// A worker stays with its arena for as long as a kernel waits, so arenas cannot count on sharing theirs.
constinit std::atomic<unsigned> workers_of_all_arenas = 0;

/// TBB keeps one core for the thread that waits, but ours sleep instead. It obeys the lowest of all limits in the
/// process, so there is just one, which only rises.
void allow_workers(unsigned workers) {
  static constinit std::mutex mutex;
  static constinit tbb::global_control* limit = nullptr;
  const std::scoped_lock lock(mutex);
  if (tbb::global_control::active_value(parallelism) > workers) return;
  delete std::exchange(limit, new tbb::global_control(parallelism, workers + 1));
}

bool may_be_denied_threads() {
  constexpr rlim_t ample_processes = 4096;
  const auto limit = [](auto resource) {
    rlimit limits{};
    return getrlimit(resource, &limits) == 0 ? limits.rlim_cur : RLIM_INFINITY;
  };
  return limit(RLIMIT_AS) != RLIM_INFINITY || limit(RLIMIT_DATA) != RLIM_INFINITY ||
         limit(RLIMIT_NPROC) < ample_processes;
}

/// Once false, it stays so.
bool can_use_tbb() {
  static const bool is_limited = may_be_denied_threads();
  return !is_limited && fork_depth() == 0 && !others_use_tbb();
}

}  // namespace

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(std::thread::hardware_concurrency(), 1U);
}

bool is_own_thread() { return is_at_work; }

unsigned fork_depth() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    pool_threads = tbb_threads = 0;
  });
  return forks;
}

unsigned foreign_threads() {
  // A thread of TBB may be running one of the program's tasks by now.
  const unsigned own = pool_threads + (can_use_tbb() ? tbb_threads.load() : 0U);
  std::ifstream status("/proc/self/status");
  unsigned all = 0;
  for (std::string word; status >> word;) {
    if (word == "Threads:" && status >> all && all >= own) return all - own;
  }
  return std::numeric_limits<unsigned>::max();
}

struct Arena::State {
  explicit State(unsigned threads) : arena(static_cast<int>(threads), 0) {
    allow_workers(workers_of_all_arenas += threads);
    // An arena gives its tasks the floating-point mode in which it was made.
    const DefaultFloatMode mode;
    arena.initialize();
  }

  tbb::task_arena arena;
  /// On a busy machine a thread can miss one.
  unsigned roll_calls_left = 5;
};

Arena::Arena(unsigned threads) : threads_(threads), stand_in_(threads) {}
Arena::~Arena() { workers_of_all_arenas -= state_ ? threads_ : 0; }

void Arena::prepare() {
  if (!can_use_tbb()) stand_in_.prepare();
}

void Arena::enqueue(void (*function)(void*) noexcept, void* argument) {
  if (!can_use_tbb()) {
    return stand_in_.enqueue([=] {
      std::fesetenv(FE_DFL_ENV);
      function(argument);
    });
  }
  if (!state_) state_ = std::make_unique<State>(threads_);
  show_order_to_sanitizer();
  state_->arena.enqueue([=] {
    show_order_to_sanitizer();
    count_tbb_thread();
    is_at_work = true;
    function(argument);
    is_at_work = false;
  });
}

void Arena::call_roll() {
  using Clock = std::chrono::steady_clock;
  // One serves all arenas.
  static constinit std::atomic<Clock::time_point> earliest_next{};
  const Clock::time_point now = Clock::now();
  if (!state_ || state_->roll_calls_left == 0 || now < earliest_next.load() || !can_use_tbb()) return;
  earliest_next = now + std::chrono::seconds(1);
  --state_->roll_calls_left;
  // Threads that TBB started for other arenas must answer too.
  const int workers = static_cast<int>(tbb::global_control::active_value(parallelism)) - 1;
  tbb::task_arena everybody(std::max(workers, 1), 0, tbb::task_arena::priority::low);
  for (int i = 0; i < workers; ++i) {
    everybody.enqueue([] {
      count_tbb_thread();
      // Each stays for a while, so that no thread answers twice.
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  has_news_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::prepare() {
  const std::scoped_lock lock(mutex_);
  if (threads_.empty()) start_thread();
}

void ThreadPool::enqueue(std::function<void()> function) {
  const std::scoped_lock lock(mutex_);
  if (functions_.size() >= idle_threads_ && threads_.size() < most_threads_) start_thread();
  functions_.push_back(std::move(function));
  has_news_.notify_one();
}

void ThreadPool::start_thread() {
  try {
    threads_.emplace_back(&ThreadPool::serve, this);
    ++idle_threads_;
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;
    most_threads_ = static_cast<unsigned>(threads_.size());
  }
}

void ThreadPool::serve() {
  const Tally tally(pool_threads);
  is_at_work = true;
  for (std::unique_lock lock(mutex_);; ++idle_threads_) {
    has_news_.wait(lock, [&] { return is_closing_ || !functions_.empty(); });
    if (functions_.empty()) return;
    --idle_threads_;
    std::function<void()> function = std::move(functions_.front());
    functions_.pop_front();
    lock.unlock();
    std::exchange(function, nullptr)();
    lock.lock();
  }
}

}  // namespace warpemu::emulator
