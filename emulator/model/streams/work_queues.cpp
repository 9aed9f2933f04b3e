#include "emulator/model/streams/work_queues.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "isa/hardware.hpp"

namespace warpemu::emulator {
namespace {

/// Ends that differ by less than this share of a duration are one, so that rounding decides nothing.
constexpr double tolerance = 1e-9;

class Player {
 public:
  Player(std::span<const Activity> activities, const isa::DeviceProfile& device, unsigned work_queues)
      : activities_(activities), device_(device), states_(activities.size()), periods_(activities.size()) {
    std::map<std::uint64_t, std::size_t> queue_of_stream;
    std::map<std::pair<const EngineState*, std::size_t>, std::size_t> last_in_queue;
    for (std::size_t i = 0; i < activities.size(); ++i) {
      for (const std::size_t earlier : activities[i].after) states_[earlier].dependents.push_back(i);
      states_[i].blockers = activities[i].after.size();
      const EngineState* engine = engine_of(i);
      if (engine == nullptr) continue;
      const std::size_t queue =
          queue_of_stream.try_emplace(activities[i].stream, queue_of_stream.size() % work_queues).first->second;
      if (const auto [last, is_first] = last_in_queue.try_emplace({engine, queue}, i); !is_first) {
        states_[std::exchange(last->second, i)].next_in_queue = i;
        ++states_[i].blockers;
      }
    }
  }

  std::vector<Period> play() && {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      if (states_[i].blockers == 0) unblocked_.push_back(i);
    }
    for (start_all_that_can(); std::ranges::any_of(engines_, is_busy); start_all_that_can()) advance();
    return std::move(periods_);
  }

 private:
  struct State {
    /// Activities that must end first, and the one before it in its queue, which must start.
    std::size_t blockers = 0;
    std::vector<std::size_t> dependents;
    std::optional<std::size_t> next_in_queue;
  };

  struct Running {
    std::size_t index;
    double seconds_left;
    /// From 0 to 1: its share of the multiprocessors that it could use.
    double speed = 1;
  };

  struct EngineState {
    /// The heads of its queues that wait for nothing else.
    std::set<std::size_t> ready;
    /// Oldest first.
    std::vector<Running> running;
  };

  static bool is_busy(const EngineState& engine) { return !engine.running.empty(); }

  EngineState* engine_of(std::size_t index) {
    switch (activities_[index].engine) {
      case Activity::Engine::multiprocessors: return &grids();
      case Activity::Engine::copy_to_device: return &engines_[1];
      case Activity::Engine::copy_to_host: return &engines_[device_.hardware->host.copy_engines > 1 ? 2 : 1];
      default: return nullptr;
    }
  }

  EngineState& grids() { return engines_[0]; }

  /// Returns how many are left over.
  unsigned share_multiprocessors() {
    unsigned free = device_.multiprocessors;
    for (Running& grid : grids().running) {
      const unsigned wanted = activities_[grid.index].multiprocessors;
      const unsigned given = std::min(wanted, free);
      grid.speed = static_cast<double>(given) / wanted;
      free -= given;
    }
    return free;
  }

  bool has_room(EngineState& engine) {
    if (&engine != &grids()) return engine.running.empty();
    return engine.running.size() < device_.max_concurrent_grids && share_multiprocessors() != 0;
  }

  void unblock(std::size_t index) {
    if (--states_[index].blockers == 0) unblocked_.push_back(index);
  }

  void finish(std::size_t index) {
    periods_[index].end = now_;
    for (const std::size_t dependent : states_[index].dependents) unblock(dependent);
  }

  /// What needs no engine is over at once.
  void sort_unblocked() {
    while (!unblocked_.empty()) {
      const std::size_t index = unblocked_.back();
      unblocked_.pop_back();
      if (EngineState* engine = engine_of(index)) {
        engine->ready.insert(index);
      } else {
        periods_[index].start = now_;
        finish(index);
      }
    }
  }

  void start_all_that_can() {
    for (EngineState& engine : engines_) {
      for (sort_unblocked(); !engine.ready.empty() && has_room(engine); sort_unblocked()) {
        const std::size_t index = engine.ready.extract(engine.ready.begin()).value();
        periods_[index].start = now_;
        engine.running.push_back({index, activities_[index].seconds});
        if (const auto next = states_[index].next_in_queue) unblock(*next);
      }
    }
    share_multiprocessors();
  }

  /// To the next end.
  void advance() {
    double step = std::numeric_limits<double>::infinity();
    for (const EngineState& engine : engines_) {
      for (const Running& one : engine.running) step = std::min(step, one.seconds_left / one.speed);
    }
    now_ += step;
    const auto is_over = [&](const Running& one) {
      return one.seconds_left <= activities_[one.index].seconds * tolerance;
    };
    for (EngineState& engine : engines_) {
      for (Running& one : engine.running) {
        one.seconds_left -= step * one.speed;
        if (is_over(one)) finish(one.index);
      }
      std::erase_if(engine.running, is_over);
    }
  }

  std::span<const Activity> activities_;
  const isa::DeviceProfile& device_;
  std::vector<State> states_;
  std::vector<Period> periods_;
  std::vector<std::size_t> unblocked_;
  /// The multiprocessors, and a copy engine for each direction. A third could only share the same link.
  std::array<EngineState, 3> engines_;
  double now_ = 0;
};

}  // namespace

std::vector<Period> play_queues(std::span<const Activity> activities, const isa::DeviceProfile& device,
                                unsigned work_queues) {
  return Player(activities, device, work_queues).play();
}

}  // namespace warpemu::emulator
