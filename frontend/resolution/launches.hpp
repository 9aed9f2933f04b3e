// Expands `launch` to plain PTX.
#pragma once

#include "frontend/resolution/context.hpp"
#include "frontend/resolution/device_runtime.hpp"
#include "frontend/resolution/emitter.hpp"
#include "frontend/resolution/labels.hpp"

namespace warpemu::frontend {

/// Adds what a checked `launch` or `launch.wait` stands for.
void expand_launch(ModuleContext& context, Labels& labels, DeviceRuntime& runtime, Emitter& emitter,
                   const isa::Instruction& launch);

}  // namespace warpemu::frontend
