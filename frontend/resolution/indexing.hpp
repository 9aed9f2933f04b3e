// Elements of arrays, written `a[3]`, `a[i]` or `a[i + 3]`.
#pragma once

#include <cstdint>

#include "frontend/resolution/context.hpp"
#include "frontend/resolution/emitter.hpp"

namespace warpemu::frontend {

/// The bytes from one index to the next. The manual says an element's, but ptxas counts the scalars of a vector.
[[nodiscard]] inline std::uint64_t stride_of(const isa::Variable& array) { return isa::bytes_of(array.type); }

/// The register or special register in `a[i + 3]`.
struct Index {
  isa::Operand value;
  /// The whole operand.
  Text where;
};

/// Takes an operand that was checked as `a[3]`, and adds the instructions that move it on by the index. `access` is
/// the instruction's state space.
void apply_index(const ModuleContext& context, Emitter& emitter, isa::Operand& element, const Index& index,
                 isa::Space access);

}  // namespace warpemu::frontend
