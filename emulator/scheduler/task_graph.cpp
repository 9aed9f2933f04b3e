#include "emulator/scheduler/task_graph.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpemu::emulator {
namespace {

/// A GPU's queue is far shorter, so no program can rely on getting further ahead.
constexpr std::uint64_t tasks_between_milestones = 4096;

Grid* grid_of(const Item& item) {
  const auto* grid = std::get_if<std::unique_ptr<Grid>>(&item.work);
  return grid != nullptr ? grid->get() : nullptr;
}

bool takes_place_in_pool(const Item& item) { return item.requester != 0 && !std::holds_alternative<Marker>(item.work); }

Observer* if_watching_order(Observer* observer) {
  return observer != nullptr && observer->watches_order() ? observer : nullptr;
}

}  // namespace

TaskGraph::TaskGraph(Environment& environment, Dispatcher& dispatcher, LaunchPool& pool, Hooks hooks)
    : environment_(environment),
      dispatcher_(dispatcher),
      pool_(pool),
      hooks_(std::move(hooks)),
      order_observer_(if_watching_order(environment.observer())) {}

void TaskGraph::name(Item& item) {
  item.id = ++items_named_;
  if (Grid* grid = grid_of(item)) grid->launch.facts.grid_id = item.id;
  if (takes_place_in_pool(item)) ++pool_.pending;
  if (!std::holds_alternative<Marker>(item.work)) report(item, &Observer::on_work_submit);
}

void TaskGraph::follow(const Ticket& task, const Ticket& predecessor) {
  if (predecessor == nullptr) return;
  if (order_observer_ != nullptr && predecessor->is_streamless) {
    predecessor->is_superseded = true;
    kept_tickets_.erase(predecessor->stream);
  }
  if (!predecessor->is_done) {
    ++task->blockers;
    (predecessor->first_dependent ? predecessor->other_dependents.emplace_back() : predecessor->first_dependent) = task;
  } else if (order_observer_ != nullptr) {
    order_observer_->on_task_order(predecessor->notes, task->notes);
  }
}

void TaskGraph::add(const Ticket& task, std::span<const Ticket> after, const WarpEvent* requester) {
  name(task->item);
  if (order_observer_ != nullptr) {
    order_observer_->on_task_submit(task->notes, task->stream, requester);
    if (const auto kept = kept_beside(*task).extract(task->stream)) follow(task, kept.mapped());
  }
  if (task->parent != nullptr) {
    ++task->parent->open_children;
    ++task->brood->unfinished;
  }
  if (task->stream != no_stream) {
    follow(task, std::exchange(
                     task->parent != nullptr ? nested_streams_[task->stream] : host_streams_[task->stream].last, task));
  }
  for (const Ticket& predecessor : after) follow(task, predecessor);
  if (task->blockers == 0) release(task);
  complete_due_tasks();
}

void TaskGraph::add_tail(Grid& parent, Item item) {
  name(item);
  if (Grid* grid = grid_of(item)) grid->tail_of = &parent.launch.executable->kernel();
  parent.tails.push_back(std::move(item));
}

void TaskGraph::release(Ticket task) {
  Task& released = *task;
  released.self = std::move(task);
  if (released.parent == nullptr && grid_of(released.item) != nullptr) {
    if (running_grids_.size() == environment_.device().max_concurrent_grids) return queued_grids_.push_back(&released);
    released.holds_grid_slot = true;
    running_grids_.push_back(&released);
  }
  begin_item(released);
}

void TaskGraph::begin_item(Task& task) {
  if (Grid* grid = grid_of(task.item)) {
    grid->task = &task;
    dispatcher_.add(*grid);
  } else if (std::holds_alternative<Transfer>(task.item.work)) {
    dispatcher_.add(task);
  } else if (std::holds_alternative<HostFunction>(task.item.work)) {
    hooks_.run_host_function(task);
  } else {
    if (task.parent == nullptr) task.end_time = environment_.now();
    due_.push_back(&task);
  }
}

void TaskGraph::start(Task& task) {
  if (takes_place_in_pool(task.item)) pool_ = {.pending = pool_.pending - 1};
  report(task.item, &Observer::on_work_start, &task);
}

void TaskGraph::end(Task& task) {
  report(task.item, &Observer::on_work_end, &task);
  const Grid* grid = grid_of(task.item);
  if (grid == nullptr || grid->open_children == 0) due_.push_back(&task);
  complete_due_tasks();
}

void TaskGraph::complete_due_tasks() {
  while (!due_.empty()) {
    Task& task = *due_.back();
    due_.pop_back();
    complete_item(task);
  }
}

void TaskGraph::complete_item(Task& task) {
  if (Grid* grid = grid_of(task.item)) {
    std::move(grid->tails.rbegin(), grid->tails.rend(), std::back_inserter(task.later));
    for (const StreamId stream : grid->kept_streams) kept_nested_tickets_.erase(stream);
  }
  task.item = {};
  if (task.later.empty()) return retire(task);
  task.item = std::move(task.later.back());
  task.later.pop_back();
  dispatcher_.note_tail_launch(++task.tails_begun);
  begin_item(task);
}

void TaskGraph::retire(Task& task) {
  const Ticket keep_alive = std::move(task.self);
  task.is_done = true;
  leave_stream(keep_alive);
  if (task.holds_grid_slot) {
    std::erase(running_grids_, &task);
    if (!queued_grids_.empty()) {
      release(std::move(queued_grids_.front()->self));
      queued_grids_.pop_front();
    }
  }
  const auto unblock = [&](Ticket& dependent) {
    if (dependent && order_observer_ != nullptr) order_observer_->on_task_order(task.notes, dependent->notes);
    if (Ticket next = std::move(dependent); next && --next->blockers == 0) release(std::move(next));
  };
  unblock(task.first_dependent);
  std::ranges::for_each(task.other_dependents, unblock);
  if (task.is_awaited) hooks_.wake_waiters();

  Grid* parent = task.parent;
  if (parent == nullptr) return;
  if (--task.brood->unfinished == 0) dispatcher_.wake_parent(*task.brood);
  if (--parent->open_children == 0 && parent->finished == parent->clusters) due_.push_back(parent->task);
}

void TaskGraph::leave_stream(const Ticket& task) {
  if (task->stream == no_stream) return;
  if (task->parent == nullptr) {
    const auto stream = host_streams_.find(task->stream);
    if (stream->second.last != task) return;
    host_streams_.erase(stream);
  } else {
    const auto stream = nested_streams_.find(task->stream);
    if (stream->second != task) return;
    nested_streams_.erase(stream);
  }
  if (order_observer_ == nullptr || task->is_superseded) return;
  kept_beside(*task)[task->stream] = task;
  if (task->parent != nullptr) task->parent->kept_streams.push_back(task->stream);
}

void TaskGraph::report(const Item& item, void (Observer::*event)(const WorkEvent&), const Task* task) {
  Observer* observer = environment_.observer();
  if (observer == nullptr) return;
  const Grid* grid = grid_of(item);
  const auto* transfer = std::get_if<Transfer>(&item.work);
  const std::string_view name = grid != nullptr       ? grid->launch.executable->kernel().name
                                : transfer != nullptr ? transfer->name
                                                      : std::string_view("host function");
  // Reading a seeded clock advances it, and a run must be the same whether or not it is watched.
  const std::uint64_t time = environment_.settings().schedule_seed ? ++events_reported_ * 1000 : environment_.now();
  (observer->*event)({item.id, item.requester, item.stream, name, grid != nullptr ? &grid->launch : nullptr, time,
                      hooks_.is_stopping(), task != nullptr ? &task->notes : nullptr,
                      std::holds_alternative<HostFunction>(item.work)});
}

void TaskGraph::note_host_wait(std::span<const Ticket> tickets) {
  if (order_observer_ == nullptr) return;
  for (const Ticket& ticket : tickets) {
    if (ticket == nullptr) continue;
    order_observer_->on_host_wait(ticket->notes);
    const auto kept = kept_tickets_.find(ticket->stream);
    if (kept != kept_tickets_.end() && kept->second == ticket) kept_tickets_.erase(kept);
  }
}

Ticket TaskGraph::last_in(StreamId stream) const {
  if (const auto found = host_streams_.find(stream); found != host_streams_.end()) return found->second.last;
  if (const auto found = nested_streams_.find(stream); found != nested_streams_.end()) return found->second;
  if (const auto kept = kept_tickets_.find(stream); kept != kept_tickets_.end()) return kept->second;
  const auto kept = kept_nested_tickets_.find(stream);
  return kept != kept_nested_tickets_.end() ? kept->second : nullptr;
}

std::vector<Ticket> TaskGraph::last_of_host() const {
  std::vector<Ticket> tickets;
  for (const auto& stream : host_streams_) tickets.push_back(stream.second.last);
  for (const auto& [stream, kept] : kept_tickets_) tickets.push_back(kept);
  return tickets;
}

const Grid* TaskGraph::oldest_grid() const {
  return running_grids_.empty() ? nullptr : grid_of(running_grids_.front()->item);
}

Ticket TaskGraph::pace(StreamId stream) {
  const auto found = host_streams_.find(stream);
  if (found == host_streams_.end() || ++found->second.submitted % tasks_between_milestones != 0) return nullptr;
  return std::exchange(found->second.milestone, found->second.last);
}

}  // namespace warpemu::emulator
