// How a failure inside the library becomes a CUDA status. No exception leaves the library.
#pragma once

#include <exception>
#include <string_view>

#include <warpemu/error.hpp>

#include "runtime/cuda/driver_api.hpp"

namespace warpemu::cuda {

/// Ends the call with a status, silently: programs provoke these errors on purpose.
struct Refusal : std::exception {
  explicit Refusal(Status status) : status(status) {}

  Status status;
};

inline void require(bool condition, Status otherwise = Status::invalid_value) {
  if (!condition) throw Refusal(otherwise);
}

/// Writes a line to standard error.
void report(std::string_view message) noexcept;

/// Ends the call with a status that alone would not tell a user what is wrong.
[[noreturn]] void refuse_loudly(Status status, std::string_view reason);

/// What a GPU returns after such a fault.
[[nodiscard]] Status status_of(Fault::Kind kind) noexcept;

/// Only inside a `catch` block. Reports what the status would leave unsaid.
[[nodiscard]] Status status_of_current_exception() noexcept;

template <class Body>
Status guarded(Body body) noexcept {
  try {
    body();
    return Status::success;
  } catch (...) {
    return status_of_current_exception();
  }
}

}  // namespace warpemu::cuda
