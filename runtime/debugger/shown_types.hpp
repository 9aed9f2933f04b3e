// What the bits of registers and variables stand for.
#pragma once

#include <vector>

#include "isa/module.hpp"

namespace warpemu::debugger {

/// By register: its declared type. Compilers declare most as plain bits, and those get the type that the function's
/// instructions compute with, unless some take them for floats and others for integers.
[[nodiscard]] std::vector<isa::Type> shown_types(const isa::Function& function);

/// By variable: its declared type. Compilers declare all arrays as bytes, and those get the type that the module's
/// loads and stores take them for, unless these differ in size.
[[nodiscard]] std::vector<isa::Type> shown_types(const isa::Module& module);

}  // namespace warpemu::debugger
