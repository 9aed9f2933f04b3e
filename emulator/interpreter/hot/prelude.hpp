// Everything that hot handlers use. Each CPU level includes it before it widens the compiler's target, so that an
// inline function that the linker may share between levels is never compiled for more than the baseline.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/handlers.hpp"
#include "isa/lane/bits.hpp"
#include "isa/lane/compare.hpp"
#include "isa/lane/convert.hpp"
#include "isa/lane/floating.hpp"
#include "isa/lane/integer.hpp"
#include "isa/lane/warp.hpp"

namespace warpemu::emulator::hot {

extern const CpuKernels baseline_kernels;
extern const CpuKernels avx2_kernels;
extern const CpuKernels avx512_kernels;

}  // namespace warpemu::emulator::hot
