// Makes a failing kernel as short as it can.
#pragma once

#include <functional>

#include "runtime/diff/fuzz/program.hpp"

namespace warpemu::diff {

/// Takes statements out, and arms out of their branches and loops, for as long as `fails` holds, which it must at
/// first. What it is asked about may name a label that is gone.
[[nodiscard]] Statements shrink(Statements body, const std::function<bool(const Statements&)>& fails);

}  // namespace warpemu::diff
