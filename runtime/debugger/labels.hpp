// Lanes, warps and values as the terminal and the log write them.
#pragma once

#include <functional>
#include <string>

#include "emulator/observers/labels.hpp"
#include "runtime/debugger/views.hpp"

namespace warpemu::debugger {

using emulator::label_point;

/// `0-7,16`, or `1,3,..,31`.
[[nodiscard]] std::string list_lanes(LaneMask mask);
/// The same after `lane` or `lanes`.
[[nodiscard]] std::string label_lanes(LaneMask lanes);
/// A character a lane, from lane 0 on: `#` if it runs the instruction, `-` if its guard is false, and else a dot.
[[nodiscard]] std::string draw_lanes(LaneMask lanes, LaneMask passing);

/// `grid 1, block (3,0,0), warp 2`
[[nodiscard]] std::string label_warp(const WarpId& warp);

/// Whether a 64-bit integer lies where the device has its memory, and so reads best in hexadecimal.
[[nodiscard]] bool looks_like_pointer(const Register& reg, unsigned lane);

/// As `--print` writes an element, and for any type that a register can have. A dash for a lane without a value.
[[nodiscard]] std::string label_value(const Register& reg, unsigned lane);

/// The values of the mask's lanes, losing nothing: one if all are equal, `7 x12` for a run, and `0 4 .. 124` for equal
/// steps.
[[nodiscard]] std::string summarise(const Register& reg, LaneMask mask,
                                    const std::function<std::string(const Register&, unsigned)>& label = label_value);

}  // namespace warpemu::debugger
