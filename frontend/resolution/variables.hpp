// Declarations of variables, registers and parameters.
#pragma once

#include "frontend/resolution/context.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

[[nodiscard]] isa::Linkage read_linkage(ModuleContext& context, Text word);

/// One declared name, checked by the rules that hold wherever it stands. It has no owner or initial value yet.
[[nodiscard]] isa::Variable describe_variable(ModuleContext& context, const syntax::Declaration& declaration,
                                              const syntax::Declarator& declarator);

/// Whether it is declared `x[]`, and no initialiser gave it a length.
[[nodiscard]] bool is_unsized(const isa::Variable& variable);

/// For a `.param` that is passed in a call, as against one of a kernel's.
void check_argument_alignment(const isa::Variable& variable, Text name);

/// Handles a declaration at module scope or in a body.
void declare_variables(ModuleContext& context, const syntax::Declaration& declaration);

}  // namespace warpemu::frontend
