#include "runtime/api/profile/timeline.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "emulator/model/streams/work_log.hpp"
#include "isa/hardware.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/api/profile/profile.hpp"

namespace warpemu::internal::profile {
namespace {

using emulator::Activity;
using emulator::Period;

/// A kernel's launches share its least time in proportion to their instructions.
emulator::WorkLog::Paces paces_of(const Profile& profile) {
  emulator::WorkLog::Paces paces;
  for (const Kernel& kernel : profile.kernels) {
    const auto instructions = static_cast<double>(kernel.counts.total[Counter::warp_instructions]);
    if (instructions == 0) continue;
    paces[kernel.counts.kernel] =
        kernel.least.seconds * emulator::busy_multiprocessors(kernel.counts, profile.device) / instructions;
  }
  return paces;
}

double end_of(const std::vector<Period>& periods) {
  return periods.empty() ? 0 : std::ranges::max(periods, {}, &Period::end).end;
}

/// Each goes into the first row that is free by then.
std::vector<Timeline::Row> pack(std::vector<Timeline::Bar> bars) {
  std::ranges::stable_sort(bars, {}, [](const Timeline::Bar& bar) { return bar.period.start; });
  std::vector<Timeline::Row> rows;
  for (Timeline::Bar& bar : bars) {
    const auto free = std::ranges::find_if(
        rows, [&](const Timeline::Row& row) { return row.bars.back().period.end <= bar.period.start; });
    (free != rows.end() ? *free : rows.emplace_back()).bars.push_back(std::move(bar));
  }
  return rows;
}

}  // namespace

Timeline estimate_timeline(const emulator::WorkLog& log, const Profile& profile) {
  const isa::DeviceProfile& device = profile.device;
  const std::vector<Activity> activities = log.activities(device, paces_of(profile));
  const std::vector<Period> periods = play_queues(activities, device, device.hardware->host.work_queues);
  Timeline timeline{.seconds = end_of(periods),
                    .unhindered_seconds = end_of(play_queues(activities, device, std::numeric_limits<unsigned>::max())),
                    .is_cut_short = log.is_cut_short()};
  std::map<std::uint64_t, std::size_t> row_of_stream;
  std::map<std::string_view, std::string> names;
  std::vector<Timeline::Bar> in_no_stream;
  for (std::size_t i = 0; i < activities.size(); ++i) {
    const Activity& activity = activities[i];
    if (activity.engine == Activity::Engine::none) continue;
    timeline.serial_seconds += activity.seconds;
    const auto [name, is_new] = names.try_emplace(activity.name);
    if (is_new) name->second = readable_name(activity.name);
    Timeline::Bar bar{name->second, activity.engine, periods[i]};
    if (!activity.is_in_stream) {
      in_no_stream.push_back(std::move(bar));
      continue;
    }
    const std::size_t row = row_of_stream.try_emplace(activity.stream, timeline.rows.size()).first->second;
    if (row == timeline.rows.size()) timeline.rows.push_back({.stream = row + 1});
    timeline.rows[row].bars.push_back(std::move(bar));
  }
  std::ranges::move(pack(std::move(in_no_stream)), std::back_inserter(timeline.rows));
  return timeline;
}

}  // namespace warpemu::internal::profile
