// Streams under a device's work queues and copy engines.
#include "emulator/model/streams/work_queues.hpp"

#include <algorithm>
#include <map>
#include <random>

#include <doctest/doctest.h>

#include "isa/hardware.hpp"

namespace warpemu::emulator {
namespace {

using enum Activity::Engine;
using Times = std::vector<double>;

struct Program {
  void add(std::uint64_t stream, Activity::Engine engine = multiprocessors, double seconds = 1, unsigned width = 1) {
    Activity& activity = activities.emplace_back(Activity{engine, "", stream, {}, seconds, width});
    if (last.contains(stream)) activity.after.push_back(last[stream]);
    last[stream] = activities.size() - 1;
  }

  [[nodiscard]] std::vector<Period> play(const isa::DeviceProfile& device) const {
    return play_queues(activities, device, device.hardware->host.work_queues);
  }

  [[nodiscard]] Times times(std::string_view device, double Period::* which = &Period::start) const {
    Times times;
    for (const Period& period : play(*isa::find_device(device))) times.push_back(period.*which);
    return times;
  }

  std::vector<Activity> activities;
  std::map<std::uint64_t, std::size_t> last;
};

TEST_CASE("of A-B-C, P-Q-R and X-Y-Z, Fermi overlaps only C with P and R with X, and Hyper-Q all") {
  Program program;
  for (const int stream : {1, 1, 1, 2, 2, 2, 3, 3, 3}) program.add(stream);
  CHECK(program.times("m2090") == Times{0, 1, 2, 2, 3, 4, 4, 5, 6});
  CHECK(program.times("k20") == Times{0, 1, 2, 0, 1, 2, 0, 1, 2});
}

TEST_CASE("queued breadth first, the same streams overlap on Fermi too") {
  Program program;
  for (const int stream : {1, 2, 3, 1, 2, 3, 1, 2, 3}) program.add(stream);
  CHECK(program.times("m2090") == Times{0, 0, 0, 1, 1, 1, 2, 2, 2});
}

TEST_CASE("the 33rd stream shares the first one's queue, and only 32 grids run at once") {
  Program program;
  program.add(1);
  program.add(1);
  for (int stream = 2; stream <= 34; ++stream) program.add(stream);
  const Times starts = program.times("h100");
  CHECK(starts[32] == 0);
  CHECK(starts[33] == 1);
  CHECK(starts[34] == 0);

  isa::DeviceProfile wide = *isa::find_device("k40");
  wide.multiprocessors = 100;
  CHECK(std::ranges::count(play_queues(program.activities, wide, 100), 0, &Period::start) == 32);
}

TEST_CASE("a grid gets the multiprocessors that older ones leave") {
  Program program;
  program.add(1, multiprocessors, 1, 12);
  program.add(2, multiprocessors, 1, 8);
  program.add(3, multiprocessors, 1, 8);
  // Of 16, the second has four until the first ends, and so is half done by then.
  CHECK(program.times("m2090") == Times{0, 0, 1});
  CHECK(program.times("m2090", &Period::end) == Times{1, 1.5, 2});
}

TEST_CASE("copies overlap kernels, and each other only with an engine for each direction") {
  Program program;
  for (const int stream : {1, 2, 3}) {
    program.add(stream, copy_to_device);
    program.add(stream, multiprocessors, 1, 16);
    program.add(stream, copy_to_host);
  }
  CHECK(program.times("m2090") == Times{0, 1, 2, 1, 2, 3, 2, 3, 4});

  isa::DeviceProfile device = *isa::find_device("m2090");
  isa::Hardware hardware = *device.hardware;
  hardware.host.copy_engines = 1;
  device.hardware = &hardware;
  CHECK(program.play(device).back().end == 9);
}

TEST_CASE("random work keeps its order, its least durations and the device's capacity") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const isa::DeviceProfile& device = *isa::find_device(round % 2 == 0 ? "m2090" : "k10");
    Program program;
    for (std::size_t i = 0; i < 30; ++i) {
      const auto engine = static_cast<Activity::Engine>(random() % 4);
      program.add(random() % 5, engine, engine == none ? 0 : random() % 4 * 0.1, 1 + random() % 8);
      if (i != 0 && random() % 4 == 0) program.activities.back().after.push_back(random() % i);
    }
    const std::vector<Period> periods = play_queues(program.activities, device, 1 + round % 3);
    std::map<Activity::Engine, double> busy;
    for (std::size_t i = 0; i < periods.size(); ++i) {
      const Activity& activity = program.activities[i];
      for (const std::size_t earlier : activity.after) REQUIRE(periods[earlier].end <= periods[i].start);
      REQUIRE(periods[i].end - periods[i].start >= activity.seconds - 1e-6);
      const double share =
          activity.engine == multiprocessors ? 1.0 * activity.multiprocessors / device.multiprocessors : 1;
      busy[activity.engine] += activity.seconds * share;
    }
    const double end = std::ranges::max(periods, {}, &Period::end).end;
    for (const auto& [engine, seconds] : busy) REQUIRE(seconds <= end + 1e-6);
  }
}

}  // namespace
}  // namespace warpemu::emulator
