// How a call of the Runtime API fails, and the calling thread's last error.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cudart {

// The two APIs share their handles, most of their structures, and the numbers of their errors.
using namespace cuda;  // NOLINT(google-build-using-namespace)

/// The errors that only the Runtime API has.
namespace error {
inline constexpr Status invalid_configuration{9};
inline constexpr Status invalid_pitch{12};
inline constexpr Status invalid_symbol{13};
inline constexpr Status invalid_channels{20};
inline constexpr Status invalid_direction{21};
inline constexpr Status invalid_filter{26};
inline constexpr Status invalid_normalization{27};
inline constexpr Status missing_configuration{52};
inline constexpr Status invalid_device_function{98};
}  // namespace error

/// Ends the current call with `status`.
[[noreturn]] void fail(Status status);

inline void check(Status status) {
  if (status != Status::success) fail(status);
}

inline void require(bool condition, Status otherwise = Status::invalid_value) {
  if (!condition) fail(otherwise);
}

/// What a caller's pointer leads to. A null pointer fails the call.
template <class T>
T& given(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Only inside a `catch` block.
[[nodiscard]] Status status_of_current_exception() noexcept;

/// Keeps a failure as the thread's last error, and returns `status`.
Status remember(Status status) noexcept;

}  // namespace warpemu::cudart
