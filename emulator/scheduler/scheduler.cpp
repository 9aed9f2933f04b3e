#include "emulator/scheduler/scheduler.hpp"

#include <utility>

#include "emulator/scheduler/core.hpp"

namespace warpemu::emulator {
namespace {

Item make_item(Work work, StreamId stream, const Grid* parent, Scheduler& scheduler) {
  Item item{.requester = parent != nullptr ? parent->launch.facts.grid_id : 0, .stream = stream};
  std::visit(
      [&]<class Kind>(Kind& kind) {
        if constexpr (std::is_same_v<Kind, LaunchRequest>) {
          item.work = std::make_unique<Grid>(std::move(kind), parent, scheduler);
        } else {
          item.work = std::move(kind);
        }
      },
      work);
  return item;
}

}  // namespace

Scheduler::Scheduler(Environment& environment) : core_(std::make_unique<Core>(environment)) {}
Scheduler::~Scheduler() = default;

StreamId Scheduler::new_stream() { return ++core_->streams_made; }

Ticket Scheduler::submit(StreamId stream, Work work, std::span<const Ticket> after, Ticket* milestone) {
  auto task = std::make_shared<Task>();
  task->is_streamless = stream == no_stream;
  task->stream = task->is_streamless ? new_stream() : stream;
  task->item = make_item(std::move(work), stream, nullptr, *this);
  Core::Lock lock = core_->lock();
  core_->prepare_for(task->item);
  core_->graph.add(task, after);
  core_->note_host_call();
  if (Ticket far_behind = core_->graph.pace(task->stream); far_behind && milestone != nullptr) {
    *milestone = std::move(far_behind);
  } else if (far_behind) {
    core_->wait(lock, {&far_behind, 1}, {});
  }
  return task;
}

Ticket Scheduler::last_in(StreamId stream) const {
  const Core::Lock lock = core_->lock();
  return core_->graph.last_in(stream);
}

std::vector<Ticket> Scheduler::last_in_all_streams() const {
  const Core::Lock lock = core_->lock();
  return core_->graph.last_of_host();
}

bool Scheduler::wait(std::span<const Ticket> tickets, Patience patience) {
  Core::Lock lock = core_->lock();
  const bool are_done = core_->wait(lock, tickets, patience);
  if (are_done) core_->graph.note_host_wait(tickets);
  return are_done;
}

std::optional<std::uint64_t> Scheduler::time_of(const Ticket& marker) const {
  const Core::Lock lock = core_->lock();
  return marker->is_done ? std::optional(marker->end_time) : std::nullopt;
}

std::shared_ptr<const Fault> Scheduler::fault() const {
  if (!core_->signals.is_stopping) return nullptr;
  const Core::Lock lock = core_->lock();
  return core_->fault;
}

std::shared_ptr<const Fault> Scheduler::clear_fault() {
  if (!core_->signals.is_stopping) return nullptr;
  Core::Lock lock = core_->lock();
  while (core_->fault && !core_->graph.is_idle()) core_->wait(lock, core_->graph.last_of_host(), {});
  if (core_->fault) core_->signals.is_stopping = false;
  return std::exchange(core_->fault, nullptr);
}

void Scheduler::interrupt() {
  const Core::Lock lock = core_->lock();
  if (core_->graph.is_idle()) return;
  core_->signals.is_interrupted = true;
  core_->note_host_call();
}

GridProgress Scheduler::progress() const {
  const Core::Lock lock = core_->lock();
  const Grid* grid = core_->graph.oldest_grid();
  if (grid == nullptr) return {};
  const std::uint64_t blocks = grid->launch.facts.blocks_per_cluster;
  return {grid->launch.executable->kernel().name, grid->finished * blocks, grid->clusters * blocks};
}

void Scheduler::set_limits(const Limits& limits) {
  const Core::Lock lock = core_->lock();
  core_->environment.set_limits(limits);
}

void Scheduler::promise_no_more_work() {
  const Core::Lock lock = core_->lock();
  core_->host_is_done = true;
}

void Scheduler::on_possible_hang(std::function<void(const Fault&)> warn) {
  const Core::Lock lock = core_->lock();
  core_->warn = std::move(warn);
}

Scheduler::Admission Scheduler::submit_nested(Context& context, const WarpEvent& requester, StreamId stream, Work work,
                                              bool may_overflow, std::span<const Ticket> after) {
  Grid& parent = *context.launch->grid;
  std::shared_ptr<Brood>& brood = context.block->brood;
  if (brood == nullptr) brood = std::make_shared<Brood>(Brood{.stream = new_stream()});
  if (stream == implicit_stream) stream = brood->stream;
  const bool needs_pool = !std::holds_alternative<Marker>(work);
  Item item = make_item(std::move(work), stream, &parent, *this);
  const Ticket task = stream == tail_stream ? nullptr : std::make_shared<Task>();

  const Core::Lock lock = core_->lock();
  if (needs_pool && core_->pool.pending >= core_->environment.settings().limits.pending_launches) {
    if (!core_->pool.is_exhausted) return Admission::must_wait;
    // A thread that tries again is waiting for other grids.
    context.contacts.polled_outside = true;
    if (!may_overflow) return Admission::refused;
  }
  context.contacts.wrote_outside = true;
  if (task == nullptr) {
    core_->graph.add_tail(parent, std::move(item));
    return Admission::accepted;
  }
  task->item = std::move(item);
  task->stream = stream;
  task->parent = &parent;
  task->brood = brood;
  task->nesting = parent.task->nesting + 1;
  core_->graph.add(task, after, &requester);
  core_->recruit();
  return Admission::accepted;
}

Ticket Scheduler::last_in_nested(const Context& context, StreamId stream) const {
  const Brood* brood = context.block->brood.get();
  return last_in(stream != implicit_stream ? stream : brood != nullptr ? brood->stream : no_stream);
}

bool Scheduler::has_unfinished_children(const Context& context) const {
  const Core::Lock lock = core_->lock();
  return context.block->brood != nullptr && context.block->brood->unfinished != 0;
}

}  // namespace warpemu::emulator
