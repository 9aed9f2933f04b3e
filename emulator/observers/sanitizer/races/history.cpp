#include "emulator/observers/sanitizer/races/history.hpp"

#include <algorithm>
#include <utility>

#include "emulator/interpreter/state.hpp"
#include "emulator/observers/sanitizer/races/stamp.hpp"

namespace warpemu::emulator::races {
namespace {

// These keep the subjects of streams, of tasks without one and of blocks apart.
constexpr Knowledge::Subject first_stream = Knowledge::Subject{1} << 63;
constexpr Knowledge::Subject first_lone_task = Knowledge::Subject{1} << 62;

/// With more, a start takes the floor that holds for all, and more comparisons go the long way.
constexpr std::size_t most_strands_searched = 64;

TaskOrder& order_of(const Notes& task) { return task.open<TaskOrder>(NotePage::races); }

}  // namespace

bool Activity::is_known_to(const Knowledge& knowledge) const {
  for (const Activity* ancestor = this; ancestor != nullptr; ancestor = ancestor->parent) {
    if (knowledge.until(ancestor->strand) > ancestor->start) return true;
  }
  return false;
}

void History::submit_task(const Notes& task, std::uint64_t stream, std::optional<TaskOrder> requester) {
  const std::scoped_lock lock(mutex_);
  TaskOrder& order = order_of(task) = requester ? std::move(*requester) : TaskOrder{host_};
  order.strand = stream != 0 ? first_stream + stream : first_lone_task + lone_tasks_++;
}

void History::order_tasks(const Notes& earlier, const Notes& later) {
  const std::scoped_lock lock(mutex_);
  order_of(later).known.learn(order_of(earlier).known);
}

void History::host_waited_for(const Notes& task) {
  const std::scoped_lock lock(mutex_);
  host_.learn(order_of(task).known);
  if (open_work_ != 0 || floor_of(host_, starts_.size()) != next_) return;
  forgotten_until_ = next_;
  host_ = {};
  activities_.clear();
  eras_.clear();
  starts_.clear();
}

void History::submit_work() {
  const std::scoped_lock lock(mutex_);
  ++open_work_;
}

void History::end_work() {
  const std::scoped_lock lock(mutex_);
  --open_work_;
}

std::pair<const Activity*, Knowledge> History::start_work(const WorkEvent& work) {
  const std::scoped_lock lock(mutex_);
  TaskOrder& task = order_of(*work.task);
  const Activity* parent = task.parent;
  const Moment floor = parent != nullptr ? parent->floor : floor_of(task.known, most_strands_searched);
  const Moment start = next_++;
  // A tail launch stems from the same work as the grid that it follows.
  const Moment root = task.running != nullptr ? task.running->root : parent != nullptr ? parent->root : start;
  Activity activity{task.strand, start, parent, root, floor, &task, work.name, work.stream, nullptr, nullptr, {}};
  if (work.launch != nullptr) {
    activity.module = work.launch->executable->image->shared_module();
    activity.kernel = &work.launch->executable->kernel();
    activity.block_shape = work.launch->facts.block;
  }
  if (parent == nullptr && work.launch != nullptr) starts_[task.strand].push_back(start);
  // A host function may wake the host in ways that nobody here sees.
  if (work.is_host_function) host_.learn(task.known);

  task.running = &activities_.emplace_back(std::move(activity));
  Knowledge before = task.known;
  task.known.learn(task.strand, start + 1);
  if (task.siblings != nullptr) task.siblings->when_done.learn(task.strand, start + 1);
  return {task.running, std::move(before)};
}

Moment History::floor_of(const Knowledge& knowledge, std::size_t most_strands) const {
  if (starts_.size() > most_strands) return forgotten_until_;
  Moment floor = next_;
  for (const auto& [strand, starts] : starts_) {
    const auto first_unknown = std::ranges::lower_bound(starts, knowledge.until(strand));
    if (first_unknown != starts.end()) floor = std::min(floor, *first_unknown);
  }
  return floor;
}

Knowledge History::when_done(const Offspring& offspring) const {
  const std::scoped_lock lock(mutex_);
  return offspring.when_done;
}

void History::pass_on(const Activity& activity, const Knowledge& knowledge) {
  const std::scoped_lock lock(mutex_);
  for (const Activity* ancestor = &activity; ancestor != nullptr; ancestor = ancestor->parent) {
    ancestor->task->known.learn(knowledge);
  }
}

void History::tell_host(const Knowledge& knowledge) {
  const std::scoped_lock lock(mutex_);
  host_.learn(knowledge);
}

Era History::claim(Actor actor, Moment size) {
  const std::scoped_lock lock(mutex_);
  if (next_ + size >= Stamp::in_flight) {
    throw Fault(FaultKind::unsupported, "the race detector's clock has run out: check a shorter run");
  }
  // Most transfers that nobody ever waits for touch nothing, and must not hold the floor down.
  const Activity& activity = *actor.activity;
  if (actor.id == 0 && activity.parent == nullptr && activity.kernel == nullptr)
    starts_[activity.strand].push_back(activity.start);
  if (actor.id == 0) actor.id = next_;
  if (actor.cluster == 0) actor.cluster = next_;
  return eras_.emplace_back(Era{std::exchange(next_, next_ + size), size, actor});
}

Era History::era_of(Moment moment) const {
  const std::scoped_lock lock(mutex_);
  const auto after = std::ranges::upper_bound(eras_, moment, {}, &Era::begin);
  return after != eras_.begin() && after[-1].holds(moment) ? after[-1] : Era{};
}

}  // namespace warpemu::emulator::races
