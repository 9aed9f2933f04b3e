// The handlers that tell an observer what is about to happen. Only kernels that are watched have them.
#pragma once

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator::handlers {

/// A step of its own, before the operation that it announces.
const Step* announce_step(const Step* step, Members members, Context& context);

// These stand in for the handler in `Routine::watched`, and call it.
const Step* watch_access(const Step* step, Members members, Context& context);
const Step* watch_exchange(const Step* step, Members members, Context& context);

}  // namespace warpemu::emulator::handlers
