// Gathers the hot handlers of one CPU level.
#pragma once

#include "emulator/interpreter/hot/arithmetic.hpp"
#include "emulator/interpreter/hot/memory.hpp"

namespace warpemu::emulator::hot {

template <class Cpu>
Handler find_handler(const ir::Op& op) {
  return ir::is_access(op.code) ? Memory<Cpu>::find(op) : Arithmetic<Cpu>::find(op);
}

template <class Cpu>
inline constexpr CpuKernels kernels = {find_handler<Cpu>, Rows<Cpu>::read_row, Rows<Cpu>::write_row,
                                       Rows<Cpu>::copy_words};

}  // namespace warpemu::emulator::hot
