// The calling thread's device. It is that of the driver's current context, so the two APIs always agree on it.
#pragma once

#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

void initialise();

/// Leaves the thread with a live context: the one that it has, or else its device's primary context.
void require_context();

/// Creates no context.
[[nodiscard]] int current_device();

[[nodiscard]] ContextHandle current_context();

/// Creates it if need be.
[[nodiscard]] ContextHandle primary_context(int device);

void require_device(int device);

/// The device of this thread until it has a context.
void prefer_device(int device);

}  // namespace warpemu::cudart
