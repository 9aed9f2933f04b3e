#include "emulator/model/streams/work_log.hpp"

#include <algorithm>
#include <utility>

#include "emulator/environment.hpp"
#include "emulator/interpreter/state.hpp"
#include "emulator/memory/global_memory.hpp"
#include "emulator/scheduler/work.hpp"
#include "isa/hardware.hpp"

namespace warpemu::emulator {
namespace {

using enum Activity::Engine;

bool is_on_device(const GlobalMemory& memory, std::uint64_t address) {
  const Allocation* allocation = address != 0 ? memory.find(address) : nullptr;
  return allocation != nullptr && allocation->kind != Allocation::Kind::host &&
         allocation->kind != Allocation::Kind::registered;
}

}  // namespace

WorkLog::Entry* WorkLog::add_entry() {
  is_cut_short_ = entries_.size() == most_entries;
  if (is_cut_short_) return nullptr;
  Entry& entry = entries_.emplace_back();
  if (host_) entry.activity.after.push_back(*host_);
  return &entry;
}

void WorkLog::on_work_submit(const WorkEvent& work) {
  const std::scoped_lock lock(mutex_);
  if (work.parent != 0) {
    if (const auto parent = entry_of_work_.find(work.parent); parent != entry_of_work_.end())
      entry_of_work_[work.id] = parent->second;
  } else if (Entry* entry = add_entry()) {
    entry->activity.name = work.name;
    entry->activity.is_in_stream = work.stream != no_stream;
    entry_of_work_[work.id] = entries_.size() - 1;
    awaits_task_ = true;
  }
}

void WorkLog::note_instructions(const WorkEvent& grid, std::uint64_t warp_instructions) {
  const std::scoped_lock lock(mutex_);
  const auto found = entry_of_work_.find(grid.id);
  if (found == entry_of_work_.end()) return;
  Entry& entry = entries_[found->second];
  const auto width = static_cast<unsigned>(
      std::min<std::uint64_t>(volume(grid.launch->facts.grid), grid.launch->environment->device().multiprocessors));
  entry.activity.engine = multiprocessors;
  entry.activity.multiprocessors = std::max(entry.activity.multiprocessors, width);
  entry.instructions[{&grid.launch->executable->kernel(), width}] += warp_instructions;
}

void WorkLog::on_work_end(const WorkEvent& work) {
  const std::scoped_lock lock(mutex_);
  entry_of_work_.erase(work.id);
}

void WorkLog::on_task_submit(const Notes& task, std::uint64_t stream, const WarpEvent* requester) {
  const std::scoped_lock lock(mutex_);
  entry_of_task_.erase(&task);
  if (requester != nullptr || (!std::exchange(awaits_task_, false) && add_entry() == nullptr)) return;
  entries_.back().activity.stream = stream;
  entry_of_task_[&task] = entries_.size() - 1;
}

void WorkLog::on_task_order(const Notes& earlier, const Notes& later) {
  const std::scoped_lock lock(mutex_);
  const auto first = entry_of_task_.find(&earlier);
  const auto second = entry_of_task_.find(&later);
  if (first != entry_of_task_.end() && second != entry_of_task_.end())
    entries_[second->second].activity.after.push_back(first->second);
}

void WorkLog::on_host_wait(const Notes& task) {
  const std::scoped_lock lock(mutex_);
  const auto awaited = entry_of_task_.find(&task);
  if (awaited == entry_of_task_.end()) return;
  // Waits in a row are one, so that a host that keeps asking fills nothing.
  if (host_ != entries_.size() - 1) {
    if (add_entry() == nullptr) return;
    host_ = entries_.size() - 1;
  }
  entries_.back().activity.after.push_back(awaited->second);
  entry_of_task_.erase(awaited);
}

void WorkLog::on_copy(const CopyEvent& copy) {
  const std::scoped_lock lock(mutex_);
  const auto found = entry_of_task_.find(copy.task);
  if (found == entry_of_task_.end()) return;
  Entry& entry = entries_[found->second];
  const bool to_device = is_on_device(copy.memory, copy.to);
  const bool from_device = is_on_device(copy.memory, copy.from);
  // A copy that a kernel has launched as its tail has the kernel's task.
  if ((!to_device && !from_device) || !entry.instructions.empty()) return;
  const bool stays_on_device = to_device && (from_device || entry.activity.name == "fill");
  entry.activity.engine = stays_on_device ? multiprocessors : to_device ? copy_to_device : copy_to_host;
  entry.bytes += to_device && from_device ? 2 * copy.bytes : copy.bytes;
}

std::vector<Activity> WorkLog::activities(const isa::DeviceProfile& device, const Paces& paces) const {
  const std::scoped_lock lock(mutex_);
  const isa::Hardware& hardware = *device.hardware;
  std::vector<Activity> activities;
  for (const Entry& entry : entries_) {
    Activity& activity = activities.emplace_back(entry.activity);
    if (entry.instructions.empty()) {
      activity.multiprocessors = device.multiprocessors;
      activity.seconds = static_cast<double>(entry.bytes) / (activity.engine == multiprocessors
                                                                 ? hardware.memory.bytes_per_second()
                                                                 : hardware.host.link_gigabytes_per_second * 1e9);
    }
    for (const auto& [grids, instructions] : entry.instructions) {
      // A kernel that has started since the paces were taken has none.
      if (const auto pace = paces.find(grids.first); pace != paces.end())
        activity.seconds += pace->second * static_cast<double>(instructions) / grids.second;
    }
  }
  return activities;
}

bool WorkLog::is_cut_short() const {
  const std::scoped_lock lock(mutex_);
  return is_cut_short_;
}

}  // namespace warpemu::emulator
