// What stands between a function's name and its body: parameters and directives.
#pragma once

#include "frontend/resolution/context.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

/// The name, results and parameters of a function or a `.callprototype`.
[[nodiscard]] isa::Prototype read_signature(ModuleContext& context, const syntax::Function& function);

/// Whether they agree in everything but names.
[[nodiscard]] bool have_same_signature(const isa::Prototype& a, const isa::Prototype& b);

[[nodiscard]] isa::Tuning read_tuning(ModuleContext& context, const syntax::Function& function);

/// Pragmas guide a compiler and change no result, so they are only checked.
void check_pragma(ModuleContext& context, const syntax::Pragma& pragma);

}  // namespace warpemu::frontend
