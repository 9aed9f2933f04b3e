// Resolves the names in an instruction and adds it to its function.
#pragma once

#include "frontend/resolution/context.hpp"
#include "frontend/resolution/device_runtime.hpp"
#include "frontend/resolution/labels.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

/// Operands that hide arithmetic, such as `a[i]` and `r + 1`, put instructions of their own before it. A `launch`
/// is replaced by what it stands for.
void add_instruction(ModuleContext& context, Labels& labels, DeviceRuntime& runtime,
                     const syntax::Instruction& instruction, isa::SourceLine source);

}  // namespace warpemu::frontend
