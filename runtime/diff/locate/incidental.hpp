// The registers whose values may differ between two machines that both run a kernel rightly: the addresses of
// variables, handles, clocks, what a wait sees, and all that is computed from them.
#pragma once

#include <vector>

#include "isa/module.hpp"

namespace warpemu::diff {

/// By function, and then by register. `arguments_differ` says that kernels are given such values.
[[nodiscard]] std::vector<std::vector<bool>> find_incidental(const isa::Module& module, bool arguments_differ);

}  // namespace warpemu::diff
