// From a lowered kernel to LLVM's intermediate language.
#pragma once

#include <optional>
#include <string>

#include "emulator/jit/interface.hpp"

namespace warpemu::emulator::jit {

struct Emitted {
  /// A module whose one external function is a `CompiledKernel`. It holds no host address, and needs no library.
  std::string text;
  Legend legend;
};

/// For blocks of one shape. Empty when the code is too large or too tangled to be worth compiling.
[[nodiscard]] std::optional<Emitted> emit_kernel(const Executable& executable, const isa::Extent& block);

}  // namespace warpemu::emulator::jit
