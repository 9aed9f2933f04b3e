// The formatting of a kernel's `printf`.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/effects/invocation.hpp"

namespace warpemu::emulator {

/// Appends to `text`, and returns how many arguments it used. They lie at `arguments`, each at its natural alignment.
int format_printf(const Caller& caller, std::uint64_t format, std::uint64_t arguments, std::string& text);

}  // namespace warpemu::emulator
