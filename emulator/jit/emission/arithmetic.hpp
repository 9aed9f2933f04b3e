// The pure operations, on scalars or on vectors alike. They give the bits of the functions in `isa/lane/`.
#pragma once

#include "emulator/jit/emission/writer.hpp"
#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator::jit {

/// Whether a pure operation has code of its own on such a host. Those without sources are the emitter's.
[[nodiscard]] bool has_arithmetic(const ir::Op& op, isa::CpuLevel cpu);

/// Sources and the result are integers of their width, or `i1`, all with one number of lanes. Unless `settles_nan`, a
/// NaN result may be any NaN.
[[nodiscard]] Term emit_arithmetic(Writer& out, const ir::Op& op, const Terms& sources, bool settles_nan);

/// Makes any NaN among the bits of f32 values the canonical one.
[[nodiscard]] Term settle_single_nan(Writer& out, const Term& bits);

// Parts of `has_arithmetic` and `emit_arithmetic`.
[[nodiscard]] bool is_in_long_tail(const ir::Op& op, isa::CpuLevel cpu);
[[nodiscard]] Term emit_long_tail(Writer& out, const ir::Op& op, const Terms& sources);
[[nodiscard]] Term emit_floating(Writer& out, const ir::Op& op, const Terms& sources, bool settles_nan);
[[nodiscard]] Term emit_float_conversion(Writer& out, const ir::Op& op, const Term& source, bool settles_nan);

}  // namespace warpemu::emulator::jit
