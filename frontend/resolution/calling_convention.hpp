// What the GPU's calling convention cannot pass.
#pragma once

#include "frontend/resolution/context.hpp"

namespace warpemu::frontend {

/// Reports each function or prototype that a kernel reaches, and that takes or returns a predicate or a narrow integer.
void check_calling_convention(ModuleContext& context);

}  // namespace warpemu::frontend
