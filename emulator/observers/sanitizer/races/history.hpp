// The order among grids, copies and the host, and whose each moment is.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/observers/observer.hpp"
#include "emulator/observers/sanitizer/races/knowledge.hpp"

namespace warpemu::emulator::races {

struct Activity;

/// The children that one block has asked for. The history's lock guards it.
struct Offspring {
  Knowledge when_done;
};

/// The history's lock guards it.
struct TaskOrder {
  /// What its next piece of work starts with, and in the end what its successors get.
  Knowledge known;
  /// Tasks with the same strand run in turn, each with its children, so one number says how many of them are known.
  Knowledge::Subject strand = 0;
  /// Null for the host's.
  const Activity* parent = nullptr;
  std::shared_ptr<Offspring> siblings;
  const Activity* running = nullptr;
};

/// A grid, a copy or a host function, from its start. It is constant.
struct Activity {
  Knowledge::Subject strand;
  Moment start;
  const Activity* parent;
  /// The `start` of the host's work that it stems from.
  Moment root;
  /// All that happened before this moment is ordered before it. That settles most comparisons.
  Moment floor;
  /// Only while it or a descendant runs.
  TaskOrder* task;

  // For reports.
  std::string_view name;
  std::uint64_t stream;
  /// Null unless it is a grid.
  std::shared_ptr<const isa::Module> module;
  const isa::Function* kernel;
  isa::Extent block_shape;

  /// Whether it is known to have ended, by itself or with an ancestor.
  [[nodiscard]] bool is_known_to(const Knowledge& knowledge) const;
};

/// A block, or a copy.
struct Actor {
  const Activity* activity = nullptr;
  /// Its first moment, and that of its cluster's first block.
  Moment id = 0;
  Moment cluster = 0;
  isa::Extent index{};
};

/// Moments that belong to one actor.
struct Era {
  Moment begin = 0;
  Moment size = 0;
  Actor actor;

  [[nodiscard]] bool holds(Moment moment) const { return moment - begin < size; }
};

/// Any thread may use it. All the host's threads count as one. When the host knows that all work is done, it forgets
/// all of it.
class History {
 public:
  /// `requester` is empty for the host.
  void submit_task(const Notes& task, std::uint64_t stream, std::optional<TaskOrder> requester);
  void order_tasks(const Notes& earlier, const Notes& later);
  void host_waited_for(const Notes& task);

  /// Nothing is forgotten while some work has been submitted and has not ended.
  void submit_work();
  /// Gives the activity with what it knows.
  std::pair<const Activity*, Knowledge> start_work(const WorkEvent& work);
  void end_work();

  [[nodiscard]] Knowledge when_done(const Offspring& offspring) const;
  /// For what a block has learnt from other work through memory: whoever waits for the block learns it too.
  void pass_on(const Activity& activity, const Knowledge& knowledge);
  /// For what is released in memory that the host may poll.
  void tell_host(const Knowledge& knowledge);

  /// An actor's `id` and `cluster` may be 0, for the era's beginning. Throws a `Fault` when moments run out.
  [[nodiscard]] Era claim(Actor actor, Moment size);
  /// Its size is 0 for a moment that is forgotten.
  [[nodiscard]] Era era_of(Moment moment) const;

 private:
  /// The start of the host's earliest work that is not known to have ended.
  [[nodiscard]] Moment floor_of(const Knowledge& knowledge, std::size_t most_strands) const;

  mutable std::mutex mutex_;
  Moment next_ = 1;
  Moment forgotten_until_ = 1;
  std::uint64_t open_work_ = 0;
  std::uint64_t lone_tasks_ = 0;
  Knowledge host_;
  std::deque<Activity> activities_;
  std::deque<Era> eras_;
  /// By strand, the starts of the host's work.
  std::unordered_map<Knowledge::Subject, std::vector<Moment>> starts_;
};

}  // namespace warpemu::emulator::races
