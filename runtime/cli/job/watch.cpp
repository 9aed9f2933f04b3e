#include "runtime/cli/job/watch.hpp"

#include <chrono>
#include <string>

#include <fmt/core.h>

#include "runtime/api/state.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds tick{100};
constexpr Seconds quiet_time{1};

std::string progress_line(std::string_view label, const Progress& progress, Seconds elapsed) {
  if (progress.blocks == 0) return {};
  const double done = static_cast<double>(progress.blocks_done) / static_cast<double>(progress.blocks);
  std::string line = fmt::format("{}{:.32}: {}% ({} of {} blocks), {:.0f} s", label, progress.kernel,
                                 static_cast<int>(100 * done), progress.blocks_done, progress.blocks, elapsed.count());
  if (done > 0) line += fmt::format(", about {:.0f} s left", elapsed.count() * (1 - done) / done);
  return line;
}

}  // namespace

void watch_launch(Device& device, std::string_view label, const std::function<bool()>& give_up) {
  internal::Access::core(device).machine.scheduler().promise_no_more_work();
  const auto start = std::chrono::steady_clock::now();
  while (!device.synchronize_for(tick)) {
    console::flush();
    if (give_up()) device.interrupt();
    const Seconds elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed >= quiet_time) console::show_status(progress_line(label, device.progress(), elapsed));
  }
  console::show_status({});
}

}  // namespace warpemu::cli
