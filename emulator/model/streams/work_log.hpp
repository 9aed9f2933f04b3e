// Remembers the host's work and the order among it, for the estimate of a timeline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "emulator/model/streams/work_queues.hpp"
#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

class WorkLog : public Observer {
 public:
  /// Later work is left out. Events and the host's waits count too.
  static constexpr std::size_t most_entries = 100000;

  /// By kernel: how long one multiprocessor takes for a warp instruction, on average.
  using Paces = std::map<const isa::Function*, double>;

  /// Before `on_work_end` hears of the grid.
  void note_instructions(const WorkEvent& grid, std::uint64_t warp_instructions);

  /// A grid includes its descendants, one after another, and a copy takes what the link or the memory allows.
  [[nodiscard]] std::vector<Activity> activities(const isa::DeviceProfile& device, const Paces& paces) const;
  [[nodiscard]] bool is_cut_short() const;

  [[nodiscard]] bool watches_warps() const override { return false; }
  [[nodiscard]] bool watches_order() const override { return true; }
  void on_work_submit(const WorkEvent& work) override;
  void on_work_end(const WorkEvent& work) override;
  void on_task_submit(const Notes& task, std::uint64_t stream, const WarpEvent* requester) override;
  void on_task_order(const Notes& earlier, const Notes& later) override;
  void on_host_wait(const Notes& task) override;
  void on_copy(const CopyEvent& copy) override;

 private:
  struct Entry {
    Activity activity;
    /// Warp instructions, by kernel and by the multiprocessors that its grid can keep busy.
    std::map<std::pair<const isa::Function*, unsigned>, std::uint64_t> instructions;
    /// What a copy sends over the link, or else reads and writes in device memory.
    std::uint64_t bytes = 0;
  };

  /// Null when there is no more room.
  Entry* add_entry();

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  bool is_cut_short_ = false;
  /// Whether the last entry is work whose task is about to be announced. Markers come as tasks alone.
  bool awaits_task_ = false;
  /// The entry of unfinished work, or of its ancestor, by the work's id.
  std::map<std::uint64_t, std::size_t> entry_of_work_;
  /// A task's address is used again only by another task, which is announced first.
  std::map<const Notes*, std::size_t> entry_of_task_;
  /// It follows all that the host has waited for, and all that is queued from now on follows it.
  std::optional<std::size_t> host_;
};

}  // namespace warpemu::emulator
