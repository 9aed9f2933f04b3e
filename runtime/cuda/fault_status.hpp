// Which of CUDA's statuses a fault gives. The command line shares this with the library.
#pragma once

#include "emulator/fault.hpp"
#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

/// What a GPU returns after such a fault.
[[nodiscard]] Status status_of(emulator::FaultKind kind) noexcept;

}  // namespace warpemu::cuda
