// When the device would run the host's grids and copies, if each took its least time.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "emulator/model/streams/work_queues.hpp"

namespace warpemu::emulator {
class WorkLog;
}

namespace warpemu::internal::profile {

struct Profile;

struct Timeline {
  struct Bar {
    std::string name;
    emulator::Activity::Engine engine;
    emulator::Period period;
  };

  struct Row {
    /// Counts from 1, in the order of first use. Work in no stream has rows with 0.
    std::size_t stream;
    /// In order, and none overlaps another.
    std::vector<Bar> bars;
  };

  std::vector<Row> rows;
  double seconds = 0;
  /// If nothing overlapped.
  double serial_seconds = 0;
  /// If each stream had work queues of its own.
  double unhindered_seconds = 0;
  bool is_cut_short = false;
};

/// It needs the profile's kernels.
[[nodiscard]] Timeline estimate_timeline(const emulator::WorkLog& log, const Profile& profile);

// In timeline_reports.cpp. The text and the HTML are empty unless there are several rows.
[[nodiscard]] std::string timeline_as_text(const Profile& profile);
[[nodiscard]] std::string timeline_as_html(const Profile& profile);
[[nodiscard]] std::string timeline_as_json(const Profile& profile);

}  // namespace warpemu::internal::profile
