// The limits on parameter, constant and static shared memory that hold before any launch.
#pragma once

#include "frontend/resolution/context.hpp"

namespace warpemu::frontend {

void check_parameter_size(ModuleContext& context, const isa::Prototype& kernel, Text name);

/// For a module that is complete and has no other error.
void check_memory_sizes(ModuleContext& context);

}  // namespace warpemu::frontend
