// The profiler's counts as its reports show them: by line, with the estimates and the advice.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/model/least_time.hpp"
#include "emulator/observers/labels.hpp"
#include "emulator/observers/profiler/counts.hpp"
#include "runtime/api/profile/timeline.hpp"

namespace warpemu::internal::profile {

using emulator::Counter;
using emulator::Counts;
using emulator::SourcePlace;

struct Line {
  SourcePlace place;
  Counts counts;
  /// For a line of PTX, its instructions, and the line of the user's source that the first comes from, if known.
  std::vector<emulator::Site> sites;
  SourcePlace source;

  [[nodiscard]] bool is_reached() const { return counts[Counter::warp_instructions] != 0; }
};

/// A line that wastes time.
struct Hotspot {
  SourcePlace ptx;
  SourcePlace source;
  std::string instruction;
  /// One of a few words, for programs.
  std::string_view problem;
  std::string evidence;
  std::string_view advice;
};

/// By `isa::Unit`.
inline constexpr auto unit_names =
    std::to_array<std::string_view>({"integer", "f16", "f32", "f64", "special_function", "conversion", "warp",
                                     "load_store", "texture", "tensor", "control"});
static_assert(unit_names.size() == static_cast<std::size_t>(isa::Unit::control) + 1);

struct Kernel {
  emulator::KernelCounts counts;
  std::string name;
  /// Both by file and line.
  std::vector<Line> ptx_lines;
  std::vector<Line> source_lines;
  /// Warp instructions, by `isa::Unit`.
  std::array<std::uint64_t, unit_names.size()> mix{};
  /// Of its largest launch.
  emulator::Occupancy occupancy;
  emulator::LeastTime least;
  /// At most three, the worst first.
  std::vector<Hotspot> worst_lines;
  /// About the kernel as a whole.
  std::vector<std::string> advice;
};

class Texts;

struct Profile {
  const isa::DeviceProfile& device;
  const Texts& texts;
  /// The one with the longest least time first.
  std::vector<Kernel> kernels;
  Timeline timeline;
};

[[nodiscard]] Profile analyse(std::vector<emulator::KernelCounts> kernels, const isa::DeviceProfile& device,
                              const Texts& texts);

// In advice.cpp. They need the kernel's lines and estimates.
[[nodiscard]] std::vector<Hotspot> find_worst_lines(const Kernel& kernel, const isa::DeviceProfile& device);
[[nodiscard]] std::vector<std::string> advise(const Kernel& kernel, const isa::DeviceProfile& device);

// The reports, each in a file of its own.
[[nodiscard]] std::string to_table(const Profile& profile);
[[nodiscard]] std::string to_json(const Profile& profile);
[[nodiscard]] std::string to_lcov(const Profile& profile);
[[nodiscard]] std::string to_page(const Profile& profile);

}  // namespace warpemu::internal::profile
