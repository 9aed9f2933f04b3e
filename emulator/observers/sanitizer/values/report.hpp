// Says where an undefined value was used, and where it came from.
#pragma once

#include <cstdint>

#include "emulator/observers/sanitizer/finding.hpp"
#include "emulator/observers/sanitizer/values/taint.hpp"

namespace warpemu::emulator {

enum class Use : std::uint8_t { branch, address, store, print };

/// `origin` is that of the first of the lanes.
void report_use(Findings& findings, const WarpEvent& where, LaneMask lanes, Use use, const Origin& origin);

}  // namespace warpemu::emulator
