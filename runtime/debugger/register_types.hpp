// What a register's bits stand for.
#pragma once

#include <vector>

#include "isa/module.hpp"

namespace warpemu::debugger {

/// By register: its declared type. Compilers declare most as plain bits, and those get the type that the function's
/// instructions compute with, unless some take them for floats and others for integers.
[[nodiscard]] std::vector<isa::Type> shown_types(const isa::Function& function);

}  // namespace warpemu::debugger
