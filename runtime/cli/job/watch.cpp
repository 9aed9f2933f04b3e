#include "runtime/cli/job/watch.hpp"

#include <chrono>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "runtime/api/state.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds tick{100};
constexpr Seconds quiet_time{1};

std::string progress_line(std::string_view label, const Progress& progress, Seconds elapsed) {
  if (progress.blocks == 0) return {};
  if (progress.blocks_done == progress.blocks)
    return fmt::format("{}{:.32}: waiting for its children, {:.0f} s", label, progress.kernel, elapsed.count());
  const double done = static_cast<double>(progress.blocks_done) / static_cast<double>(progress.blocks);
  std::string line = fmt::format("{}{:.32}: {}% ({} of {} blocks), {:.0f} s", label, progress.kernel,
                                 static_cast<int>(100 * done), progress.blocks_done, progress.blocks, elapsed.count());
  if (done > 0) line += fmt::format(", about {:.0f} s left", elapsed.count() * (1 - done) / done);
  return line;
}

}  // namespace

void watch(Device& device, Plan& plan, const std::function<bool()>& give_up) {
  internal::Access::core(device).scheduler().promise_no_more_work();
  const Clock::time_point start = Clock::now();
  Clock::time_point launch_start = start;
  for (std::size_t launch = 0; !device.synchronize_for(tick);) {
    console::flush();
    if (give_up()) device.interrupt();
    const Clock::time_point now = Clock::now();
    if (const std::size_t oldest = plan.first_unfinished(); std::exchange(launch, oldest) != oldest) launch_start = now;
    const std::string label = plan.size() > 1 ? fmt::format("launch {} of {}, ", launch + 1, plan.size()) : "";
    if (now - start >= quiet_time) console::show_status(progress_line(label, device.progress(), now - launch_start));
  }
  console::show_status({});
}

}  // namespace warpemu::cli
