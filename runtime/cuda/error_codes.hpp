// CUDA's statuses: what each is called, and which one a fault gives. The command line shares this with the library.
#pragma once

#include "emulator/fault.hpp"
#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

struct StatusText {
  int status;
  const char* name;
  const char* description;  ///< Word for word the driver's, since programs print it.
};

/// Null for a number that is no status.
[[nodiscard]] const StatusText* text_of(Status status) noexcept;

/// What a GPU returns after such a fault.
[[nodiscard]] Status status_of(emulator::FaultKind kind) noexcept;

}  // namespace warpemu::cuda
