// The driver behind the recorder. Inside this library, a call by its plain name would come back to the recorder.
#pragma once

#include <string_view>

#include "runtime/diff/gpu/driver.hpp"

/// Calls the real driver, and gives its status.
#define PASS_ON(name, ...) ::warpemu::cuda::recorder::pass_on<decltype(::warpemu::cuda::name)>(#name, __VA_ARGS__)
/// The same for the recorder's own work. It throws `diff::DriverError` for a failure.
#define REAL(name, ...) DRIVER_CALL(::warpemu::cuda::recorder::real_driver(), name, __VA_ARGS__)

/// Defines a call that `runtime/cuda/api/` does not declare.
#define VARIANT extern "C" [[gnu::visibility("default")]] Status

namespace warpemu::cuda::recorder {

/// Throws `InputError` outside `warpemu record`.
[[nodiscard]] const diff::Driver& real_driver();
/// Null if the driver lacks the function, or if there is no driver.
[[nodiscard]] void* find_real(const char* name) noexcept;

template <class Function, class... Arguments>
Status pass_on(const char* name, Arguments... arguments) noexcept {
  auto* const function = reinterpret_cast<Function*>(find_real(name));
  return function != nullptr ? function(arguments...) : Status::not_supported;
}

/// For the variants of calls in which the default stream is the thread's own.
[[nodiscard]] constexpr StreamHandle own_default(StreamHandle stream) {
  return stream == StreamHandle::implicit ? StreamHandle::per_thread : stream;
}

/// Whether work in the stream goes into a graph. So it does for the recorder when the driver will not say.
[[nodiscard]] bool is_capturing(StreamHandle stream);
[[nodiscard]] ContextHandle current_context();

void warn(std::string_view message) noexcept;

}  // namespace warpemu::cuda::recorder
