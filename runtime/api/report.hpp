// A fault as users see it.
#pragma once

#include <string>
#include <string_view>

#include <warpemu/error.hpp>

#include "emulator/fault.hpp"

namespace warpemu::internal {

/// `FILE:LINE:COL: SEVERITY: MESSAGE`, the instruction, the thread, the calls and the notes, without a final newline.
[[nodiscard]] std::string render(const emulator::Fault& fault, std::string_view severity);

[[nodiscard]] KernelFault publish(const emulator::Fault& fault);

}  // namespace warpemu::internal
