// Writes a module as PTX with probes in it. They add no branch, call or guard, since a product fuses across none.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/device.hpp"
#include "runtime/diff/locate/probes.hpp"

namespace warpemu::diff {

/// The variables that instrumented code has: the cells, the log, and a `u64` for the host to number its launches in.
inline constexpr std::string_view cells_variable = "warpemu$cells";
inline constexpr std::string_view log_variable = "warpemu$log";
inline constexpr std::string_view launch_variable = "warpemu$launch";

/// The records that `Instrumentation::focus` gets, in this order, before those of the clues.
enum class Identity : std::uint8_t {
  launch,
  block,   ///< x in the low 32 bits, and then y and z in 16 each.
  thread,  ///< The same.
  count,
};

struct Instrumentation {
  /// Records name them by their index. Each counts a step.
  std::span<const Probe> probes;
  /// Zero for the pass that only leaves digests.
  std::uint32_t log_records = 0;
  bool keeps_time = false;
  /// Before that probe's instruction, the thread logs who it is. These and the clues take the numbers after the probes.
  std::optional<Probe> focus;
  std::span<const Clue> clues;
};

[[nodiscard]] std::string instrument(const Survey& survey, const isa::DeviceProfile& device,
                                     const Instrumentation& how);

}  // namespace warpemu::diff
