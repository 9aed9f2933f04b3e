#include "emulator/scheduler/dispatcher.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpemu::emulator {
namespace {

using namespace std::chrono_literals;

/// A batch of clusters should take about this long: enough to make the lock cheap, and no more.
constexpr std::chrono::nanoseconds batch_duration = 100us;
constexpr std::uint64_t largest_batch = 4096;
/// Every so many admissions, the oldest grid goes before the newest, which might be relaunching itself to wait for it.
constexpr std::uint64_t fairness_period = 256;
/// The safety net for waits that show no repeat: the turns after which one more cluster is admitted, when they poll
/// and, for each resident cluster, when they do not.
constexpr double polling_turns_per_admission = 64;
constexpr double working_turns_per_admission = 1024;
/// The host can change memory unseen, so stuck clusters look again after this many jobs for each cluster there is.
constexpr std::uint64_t jobs_between_looks = 64;
/// A shorter sleep is over before the cluster's next turn.
constexpr std::uint32_t shortest_sleep_nanoseconds = 2000;
/// How many clusters a seed interleaves when none waits.
constexpr std::size_t seeded_residents = 8;

}  // namespace

Dispatcher::Dispatcher(Environment& environment, const LaunchPool& pool, unsigned threads, std::mt19937_64* random)
    : environment_(environment), pool_(pool), threads_(threads), random_(random) {}

void Dispatcher::add(Grid& grid) {
  if (grid.is_listed || !grid.can_admit()) return;
  grid.is_listed = true;
  (grid.launch.depth == 0 ? host_grids_ : child_grids_).push_back(&grid);
}

void Dispatcher::forget(Grid& grid) {
  if (std::exchange(grid.is_listed, false)) std::erase(grid.launch.depth == 0 ? host_grids_ : child_grids_, &grid);
}

bool Dispatcher::next(Job& job, bool others_are_running) {
  wake_those_due();
  job.epoch = epoch_;
  if ((random_ == nullptr || chance(4)) && take_transfer(job)) return true;
  const bool prefers_new = credit_ >= 1 || (runnable_.size() < seeded_residents && chance(2));
  if (prefers_new) credit_ = 0;
  return (prefers_new && admit(job, others_are_running)) || resume(job, runnable_) || admit(job, others_are_running) ||
         take_transfer(job);
}

void Dispatcher::wake_those_due() {
  if (!stuck_.empty() && ++jobs_since_stuck_ran_ > jobs_between_looks * (stuck_.size() + runnable_.size() + 1)) {
    wake_stuck();
  }
  if (sleeping_.empty()) return;
  const auto due = sleeping_.upper_bound(environment_.now());
  for (auto sleeper = sleeping_.begin(); sleeper != due; ++sleeper) runnable_.push_back(std::move(sleeper->second));
  sleeping_.erase(sleeping_.begin(), due);
}

bool Dispatcher::take_transfer(Job& job) {
  if (transfers_.empty()) return false;
  job.transfer = transfers_.front();
  transfers_.pop_front();
  return true;
}

bool Dispatcher::resume(Job& job, Residents& residents) {
  if (residents.empty()) return false;
  if (random_ != nullptr) std::swap(residents.front(), residents[(*random_)() % residents.size()]);
  job.resident = std::move(residents.front());
  residents.pop_front();
  job.grid = job.resident->cluster.launch->grid;
  job.is_resumed = true;
  return true;
}

bool Dispatcher::admit(Job& job, bool others_are_running) {
  // Going wide when the pool is filling would leave it no room for going deep.
  const bool may_go_wide = pool_.pending < pool_limit() / 4;
  if (std::exchange(oldest_is_next_, false) || (may_go_wide && (++admissions_ % fairness_period == 0 || chance(2)))) {
    const bool host_first = ++turns_of_oldest_ % 2 == 0 || chance(2);
    if ((host_first && admit_from(job, host_grids_, false)) || admit_from(job, child_grids_, false)) return true;
  }
  if (admit_from(job, child_grids_, true) || (pool_has_room() && resume(job, awaiting_pool_))) return true;
  return (awaiting_pool_.empty() || !others_are_running) && admit_from(job, host_grids_, false);
}

bool Dispatcher::admit_from(Job& job, std::deque<Grid*>& grids, bool takes_newest) {
  while (!grids.empty()) {
    if (random_ != nullptr && !takes_newest) std::swap(grids.front(), grids[(*random_)() % grids.size()]);
    Grid& grid = *(takes_newest ? grids.back() : grids.front());
    takes_newest ? grids.pop_back() : grids.pop_front();
    grid.is_listed = false;
    if (!grid.can_admit()) continue;
    job.grid = &grid;
    job.range = take_clusters(grid);
    add(grid);
    return true;
  }
  return false;
}

/// The lowest first, since a block may wait for an earlier one.
ClusterRange Dispatcher::take_clusters(Grid& grid) const {
  const auto lowest = std::ranges::min_element(grid.returned, {}, &ClusterRange::first);
  ClusterRange& from = lowest != grid.returned.end() ? *lowest : grid.fresh;
  // Towards the end batches shrink, so that the workers finish together.
  const std::uint64_t fair_share =
      std::max<std::uint64_t>((grid.fresh.size() + from.size()) / (8 * std::uint64_t{threads_}), 1);
  const ClusterRange taken{from.first, from.first + std::min({grid.batch, fair_share, from.size()})};
  from.first = taken.end;
  if (lowest != grid.returned.end() && from.size() == 0) grid.returned.erase(lowest);
  return taken;
}

void Dispatcher::settle(Job& job) {
  Grid& grid = *job.grid;
  grid.finished += job.finished;
  if (job.is_resumed) --grid.suspended;
  if (job.range.size() != 0) grid.returned.push_back(job.range);
  if (job.has_progressed) note_change();
  if (job.resident) {
    suspend(job);
  } else if (!job.is_resumed && !grid.has_waited && !environment_.settings().schedule_seed) {
    grid.batch = job.duration < batch_duration / 2   ? std::min(2 * grid.batch, largest_batch)
                 : job.duration > 2 * batch_duration ? std::max<std::uint64_t>(grid.batch / 2, 1)
                                                     : grid.batch;
  }
  add(grid);
}

void Dispatcher::suspend(Job& job) {
  Grid& grid = *job.grid;
  const Contacts& contacts = job.last_contacts;
  ++grid.suspended;
  grid.batch = 1;
  grid.has_waited |= contacts.waited_outside;
  earn_credit(job);

  const std::vector<Block>& blocks = job.resident->cluster.blocks;
  const bool awaits_scheduler_alone = job.is_idle && !contacts.waited && contacts.sleep_nanoseconds == 0 &&
                                      contacts.awaits_children != contacts.awaits_launch_pool;
  if (awaits_scheduler_alone && contacts.awaits_launch_pool) {
    awaiting_pool_.push_front(std::move(job.resident));
  } else if (awaits_scheduler_alone && blocks.size() == 1 && blocks[0].brood->unfinished != 0) {
    blocks[0].brood->sleeper = ++parents_seen_;
    awaiting_children_.emplace(parents_seen_, std::move(job.resident));
  } else if (job.is_stuck && job.epoch == epoch_) {
    stuck_.push_back(std::move(job.resident));
  } else if (job.is_idle && contacts.sleep_nanoseconds >= shortest_sleep_nanoseconds) {
    sleeping_.emplace(environment_.now() + contacts.sleep_nanoseconds, std::move(job.resident));
  } else {
    runnable_.push_back(std::move(job.resident));
  }
}

/// A cluster that waits in its first turn earns nothing, so that admitting and resuming take turns.
void Dispatcher::earn_credit(const Job& job) {
  const Contacts& contacts = job.last_contacts;
  const bool watches_clock = contacts.read_clock && !contacts.wrote_outside;
  if (job.is_idle || contacts.waited_outside || watches_clock) {
    credit_ += job.is_resumed ? 1 : 0;
  } else if (contacts.polled_outside) {
    credit_ += job.turns / polling_turns_per_admission;
  } else {
    credit_ += job.turns / (working_turns_per_admission * static_cast<double>(runnable_.size() + threads_));
  }
}

void Dispatcher::note_change() {
  ++epoch_;
  if (!stuck_.empty()) wake_stuck();
}

void Dispatcher::wake_stuck() {
  std::ranges::move(stuck_, std::back_inserter(runnable_));
  stuck_.clear();
  jobs_since_stuck_ran_ = 0;
}

void Dispatcher::note_tail_launch(std::uint64_t place_in_chain) {
  oldest_is_next_ |= place_in_chain % fairness_period == 0;
}

void Dispatcher::wake_parent(Brood& brood) {
  auto parent = awaiting_children_.extract(std::exchange(brood.sleeper, 0));
  if (parent) runnable_.push_front(std::move(parent.mapped()));
}

void Dispatcher::wake_all() {
  note_change();
  std::ranges::move(awaiting_pool_, std::back_inserter(runnable_));
  awaiting_pool_.clear();
  for (auto& sleeper : sleeping_) runnable_.push_back(std::move(sleeper.second));
  sleeping_.clear();
}

bool Dispatcher::has_jobs() const {
  return !transfers_.empty() || !host_grids_.empty() || !child_grids_.empty() || !runnable_.empty() ||
         (!awaiting_pool_.empty() && pool_has_room());
}

std::optional<std::uint64_t> Dispatcher::next_alarm() const {
  return sleeping_.empty() ? std::nullopt : std::optional(sleeping_.begin()->first);
}

std::vector<const Cluster*> Dispatcher::waiting_clusters() const {
  std::vector<const Cluster*> clusters;
  for (const auto& resident : stuck_) clusters.push_back(&resident->cluster);
  std::ranges::sort(clusters, {}, [](const Cluster* cluster) {
    const isa::Extent& index = cluster->blocks.front().facts.index;
    return std::tuple(cluster->launch->facts.grid_id, index[2], index[1], index[0]);
  });
  for (const auto& parent : awaiting_children_) clusters.push_back(&parent.second->cluster);
  return clusters;
}

}  // namespace warpemu::emulator
