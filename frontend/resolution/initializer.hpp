// Gives a variable its initial value.
#pragma once

#include "frontend/resolution/context.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

/// Fills in the `initial_bytes`, `relocations` and `fields` of a variable whose shape is known.
void initialize(ModuleContext& context, isa::Variable& variable, const syntax::Initializer& initializer);

}  // namespace warpemu::frontend
