#include "emulator/scheduler/core.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "emulator/interpreter/inspection.hpp"
#include "emulator/scheduler/ancestry.hpp"

namespace warpemu::emulator {
namespace {

using namespace std::chrono_literals;

constexpr auto seeded_silence = 1s;
constexpr unsigned seeded_jobs_per_question = 256;
/// How often stuck clusters look whether the host has released them, and how long before it is told of them.
constexpr auto stall_rest = 500us;
constexpr auto stall_before_roll_call = 200ms;
constexpr auto stall_before_warning = 3s;
constexpr std::uint64_t polling_turns_before_exhaustion = 4096;
constexpr std::size_t most_notes = 12;
constexpr unsigned longest_backoff = 128;
/// Leaving and being recruited again costs more than a short launch, so a worker waits this long for another job.
constexpr auto lingering_time = 50us;
/// When the host sends much work without waiting, it lets that gather. To take each job as it comes would pass the lock
/// and all behind it from core to core.
constexpr std::uint64_t least_burst = 16;
constexpr auto gap_in_a_burst = 2us;

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  std::this_thread::yield();
#endif
}

unsigned thread_count(const Environment& environment) {
  const Settings& settings = environment.settings();
  const Observer* observer = environment.warp_observer();
  if (settings.schedule_seed || (observer != nullptr && !observer->takes_blocks_in_parallel())) return 1;
  return settings.threads != 0 ? settings.threads : available_cores();
}

/// Seed 0 leaves nothing to chance.
std::mt19937_64* source_of_chance(const Environment& environment, std::optional<std::mt19937_64>& random) {
  return environment.settings().schedule_seed.value_or(0) != 0 ? &*random : nullptr;
}

}  // namespace

Scheduler::Core::Core(Environment& machine)
    : environment(machine),
      random_(machine.settings().schedule_seed),
      threads_(thread_count(machine)),
      dispatcher(machine, pool, threads_, source_of_chance(machine, random_)),
      graph(machine, dispatcher, pool,
            {[this](Task& task) { run_host_function(task); }, [this] { host_news_.notify_all(); },
             [this] { return signals.is_stopping.load(); }}),
      arena_(threads_) {}

Scheduler::Core::~Core() {
  Lock lock = this->lock();
  stop(nullptr);
  host_news_.wait(lock, [&] { return graph.is_idle() && workers_ == 0 && host_functions_ == 0; });
}

Scheduler::Core::Lock Scheduler::Core::lock() const {
  for (unsigned pauses = 1; pauses <= longest_backoff; pauses *= 2) {
    if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    for (unsigned i = 0; i < pauses; ++i) relax();
  }
  return Lock(mutex_);
}

bool Scheduler::Core::Waiter::is_satisfied() {
  while (!tickets.empty() && (tickets.front() == nullptr || tickets.front()->is_done)) tickets = tickets.subspan(1);
  return tickets.empty();
}

bool Scheduler::Core::wait(Lock& lock, std::span<const Ticket> tickets, Patience patience) {
  host_calls_since_wait_ = 0;
  Waiter waiter{tickets, patience.has_value()};
  const bool only_asks = patience == 0ns;
  if (waiter.is_satisfied() || (only_asks && !random_)) return waiter.tickets.empty();
  if (only_asks) waiter.jobs_left = seeded_jobs_per_question;
  for (const Ticket& ticket : waiter.tickets) {
    if (ticket != nullptr) ticket->is_awaited = true;
  }
  waiters_.push_back(&waiter);
  if (random_) {
    runs_unasked_ = false;
    worker_news_.notify_all();
    recruit();
  }
  const auto is_over = [&] { return waiter.is_over(); };
  if (!patience) {
    host_news_.wait(lock, is_over);
  } else {
    host_news_.wait_for(lock, only_asks ? seeded_silence : *patience, is_over);
  }
  std::erase(waiters_, &waiter);
  return waiter.is_satisfied();
}

void Scheduler::Core::prepare_for(const Item& item) {
  try {
    if (!is_prepared_ && !std::holds_alternative<Marker>(item.work)) {
      arena_.prepare();
      add_spare_worker();
      is_prepared_ = true;
    }
    if (std::holds_alternative<HostFunction>(item.work)) host_thread_.prepare();
  } catch (const std::system_error& error) {
    throw Fault(FaultKind::out_of_memory, fmt::format("the host cannot start a thread: {}", error.code().message()));
  }
}

void Scheduler::Core::note_host_call() {
  ++host_calls_since_wait_;
  host_is_done = runs_unasked_ = false;
  stall_.reset();
  dispatcher.note_change();
  if (random_) worker_news_.notify_all();
  recruit();
}

void Scheduler::Core::stop(std::shared_ptr<const Fault> cause) {
  if (!signals.is_stopping.exchange(true)) {
    fault = std::move(cause);
    if (fault && environment.observer() != nullptr) environment.observer()->on_fault(*fault);
  }
  dispatcher.wake_all();
  worker_news_.notify_all();
  recruit();
}

void Scheduler::Core::recruit() {
  signals.is_contended.store(dispatcher.is_contended(), std::memory_order_relaxed);
  if (has_resting_worker_) {
    if (dispatcher.has_jobs()) worker_news_.notify_all();
    return;
  }
  if (has_lingering_worker_ && dispatcher.has_jobs()) is_called_back_.store(true, std::memory_order_relaxed);
  if (workers_ > busy_workers_ || workers_ == threads_) return;
  // With no worker left, somebody must still see to clusters that sleep or are stuck.
  if (!dispatcher.has_jobs() && (workers_ != 0 || graph.is_idle())) return;
  arena_.enqueue([](void* core) noexcept { static_cast<Core*>(core)->work(); }, this);
  ++workers_;
}

void Scheduler::Core::add_spare_worker() {
  spare_workers_.reserve(threads_);
  spare_workers_.push_back(std::make_unique<Worker>(environment, signals, source_of_chance(environment, random_)));
}

void Scheduler::Core::work() noexcept {
  Lock lock = this->lock();
  try {
    if (spare_workers_.empty()) add_spare_worker();
  } catch (const std::bad_alloc&) {
    // The one that was prepared is at work, and will see to every job.
  }
  if (!spare_workers_.empty()) do_jobs(lock);
  if (--workers_ == 0 && signals.is_stopping) host_news_.notify_all();
}

void Scheduler::Core::do_jobs(Lock& lock) {
  std::unique_ptr<Worker> worker = std::move(spare_workers_.back());
  spare_workers_.pop_back();
  for (Job job; find_job(lock, job); job = {}) {
    begin(job, *worker);
    ++busy_workers_;
    recruit();
    lock.unlock();
    worker->run(job);
    lock = this->lock();
    --busy_workers_;
    settle(job);
  }
  spare_workers_.push_back(std::move(worker));
}

bool Scheduler::Core::find_job(Lock& lock, Job& job) {
  for (bool has_lingered = false; passes_seeded_gate(lock);) {
    if (dispatcher.next(job, busy_workers_ != 0)) return true;
    if (has_resting_worker_) break;
    if (const std::optional<std::uint64_t> alarm = dispatcher.next_alarm()) {
      const std::uint64_t nanoseconds = *alarm - std::min(*alarm, environment.now());
      random_ ? environment.sleep(nanoseconds) : rest(lock, std::chrono::nanoseconds(nanoseconds));
    } else if (busy_workers_ == 0 && dispatcher.has_stuck_clusters()) {
      handle_stall(lock);
    } else if (std::exchange(has_lingered, true) || !linger(lock)) {
      break;
    }
  }
  return false;
}

bool Scheduler::Core::passes_seeded_gate(Lock& lock) {
  while (random_ && !signals.is_stopping && !signals.is_interrupted && !runs_unasked_ && !graph.is_idle()) {
    const bool is_asked = std::ranges::any_of(waiters_, [](Waiter* waiter) { return !waiter->is_over(); }) &&
                          std::ranges::none_of(waiters_, &Waiter::is_over);
    if (is_asked && host_functions_ == 0) break;
    // Without memory in common, the host can learn nothing from a kernel except by asking.
    if (host_functions_ == 0 && waiters_.empty() && !environment.memory().is_shared_with_host()) return false;
    runs_unasked_ = worker_news_.wait_for(lock, seeded_silence) == std::cv_status::timeout;
  }
  return true;
}

void Scheduler::Core::begin(Job& job, Worker& worker) {
  if (job.transfer != nullptr) return graph.start(*job.transfer);
  Grid& grid = *job.grid;
  if (!std::exchange(grid.has_started, true)) {
    const std::chrono::duration<double> timeout(environment.settings().timeout);
    if (!grid.deadline && timeout > 0s)
      grid.deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout);
    graph.start(*grid.task);
    try {
      worker.prepare(grid.launch);
    } catch (const std::bad_alloc&) {
      stop(std::make_shared<Fault>(FaultKind::out_of_memory, "the host has no memory left"));
    }
  }
  // What is only to be dropped goes all at once, however large the grid.
  if (signals.is_stopping) job.finished = std::exchange(grid.fresh, {}).size();
}

void Scheduler::Core::settle(Job& job) {
  if (job.has_progressed) stall_.reset();
  if (job.transfer != nullptr) {
    dispatcher.note_change();
    graph.end(*job.transfer);
  } else {
    if (job.fault) add_ancestry(*job.fault, *job.grid);
    watch_full_pool(job);
    dispatcher.settle(job);
  }
  if (job.fault || (signals.is_stopping && job.turns != 0)) stop(std::move(job.fault));
  if (job.grid != nullptr && job.grid->finished == job.grid->clusters) {
    dispatcher.forget(*job.grid);
    graph.end(*job.grid->task);
  }
  expire_interrupt();
  for (Waiter* waiter : waiters_) {
    if (waiter->jobs_left > 0U && --*waiter->jobs_left == 0) host_news_.notify_all();
  }
}

/// A wait that shows no repeat never ends in a stall, so without this it could hold up a full pool for ever.
void Scheduler::Core::watch_full_pool(const Job& job) {
  if (pool.pending < environment.settings().limits.pending_launches || pool.is_exhausted) return;
  const Contacts& contacts = job.last_contacts;
  if (job.resident && (job.is_stuck || contacts.awaits_launch_pool || contacts.awaits_children)) return;
  const bool only_polled = job.resident && contacts.polled_outside && !contacts.wrote_outside;
  pool.polling_turns = only_polled ? pool.polling_turns + job.turns : 0;
  if (pool.polling_turns < polling_turns_before_exhaustion) return;
  pool.is_exhausted = true;
  dispatcher.note_change();
}

/// An interrupt is meant for the work that there was, and not for the next.
void Scheduler::Core::expire_interrupt() {
  if (graph.is_idle()) signals.is_interrupted.store(false, std::memory_order_relaxed);
}

void Scheduler::Core::run_host_function(Task& task) {
  ++host_functions_;
  host_thread_.enqueue([this, &task] {
    Lock lock = this->lock();
    graph.start(task);
    std::function<void(bool)> function = std::move(std::get<HostFunction>(task.item.work).run);
    lock.unlock();
    std::exchange(function, nullptr)(signals.is_stopping);
    lock = this->lock();
    --host_functions_;
    graph.end(task);
    expire_interrupt();
    stall_.reset();
    dispatcher.note_change();
    worker_news_.notify_all();
    host_news_.notify_all();
    recruit();
  });
}

void Scheduler::Core::rest(Lock& lock, std::chrono::nanoseconds duration) {
  has_resting_worker_ = true;
  worker_news_.wait_for(lock, duration);
  has_resting_worker_ = false;
}

bool Scheduler::Core::linger(Lock& lock) {
  if (has_lingering_worker_ || signals.is_stopping) return false;
  has_lingering_worker_ = true;
  is_called_back_.store(false, std::memory_order_relaxed);
  const bool expects_burst = host_calls_since_wait_ >= least_burst;
  lock.unlock();
  const Clock::time_point latest = Clock::now() + lingering_time;
  for (Clock::time_point now, end = latest; now < end;) {
    std::this_thread::yield();
    now = Clock::now();
    if (is_called_back_.load(std::memory_order_relaxed) && is_called_back_.exchange(false, std::memory_order_relaxed))
      end = std::min(latest, expects_burst ? now + gap_in_a_burst : now);
  }
  lock = this->lock();
  has_lingering_worker_ = false;
  return true;
}

void Scheduler::Core::handle_stall(Lock& lock) {
  if (!stall_) stall_ = Stall{};
  if (pool.pending >= environment.settings().limits.pending_launches && !pool.is_exhausted) {
    pool.is_exhausted = true;
  } else if (host_is_helpless()) {
    // The host may have changed memory just before it became helpless, so every cluster looks once more.
    if (std::exchange(stall_->host_was_helpless, true)) {
      stop(
          std::make_shared<Fault>(describe_hang("deadlock: every resident thread waits, and nothing can release one")));
    }
  } else {
    stall_->host_was_helpless = false;
    if (Clock::now() - stall_->start > stall_before_roll_call) arena_.call_roll();
    if (warn && Clock::now() - stall_->start > stall_before_warning && !std::exchange(stall_->has_warned, true)) {
      warn(describe_hang("every resident thread waits, and only the host could release one"));
    }
    rest(lock, stall_rest);
  }
  dispatcher.note_change();
}

bool Scheduler::Core::host_is_helpless() {
  if (host_functions_ != 0) return false;
  if (host_is_done) return true;
  const auto blocked =
      std::ranges::count_if(waiters_, [](Waiter* waiter) { return !waiter->has_limit && !waiter->is_satisfied(); });
  return blocked != 0 && foreign_threads() <= blocked;
}

Fault Scheduler::Core::describe_hang(std::string message) const {
  const std::vector<const Cluster*> clusters = dispatcher.waiting_clusters();
  Fault hang = fault_in(*clusters.front(), FaultKind::deadlock, std::move(message));
  std::size_t described = 0;
  for (; described < clusters.size() && hang.notes.size() < most_notes; ++described) {
    std::ranges::move(describe_waits(*clusters[described]), std::back_inserter(hang.notes));
  }
  if (described < clusters.size())
    hang.notes.push_back({.text = fmt::format("{} more blocks or clusters wait too", clusters.size() - described)});
  const Grid& grid = *clusters.front()->launch->grid;
  if (grid.fresh.size() != 0) {
    hang.notes.push_back(
        {.text = fmt::format("{} blocks of '{}' cannot start until others end: the {} holds {} of them at once",
                             grid.fresh.size() * grid.launch.facts.blocks_per_cluster, hang.kernel->name,
                             environment.device().name, grid.capacity * grid.launch.facts.blocks_per_cluster)});
  }
  if (graph.queued_grids() != 0) {
    hang.notes.push_back({.text = fmt::format("{} more cannot start until others end: the {} runs {} grids at once",
                                              graph.queued_grids(), environment.device().name,
                                              environment.device().max_concurrent_grids)});
  }
  add_ancestry(hang, grid);
  return hang;
}

}  // namespace warpemu::emulator
