// The hot handlers for hosts with AVX2 and FMA.
#include "emulator/interpreter/hot/prelude.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi,bmi2,f16c"))), apply_to = function)
#else
#pragma GCC target("avx2,fma,bmi,bmi2,f16c")
#endif

#include "emulator/interpreter/hot/kernels.hpp"

namespace warpemu::emulator::hot {
namespace {

struct Avx2 {
  using Words [[gnu::vector_size(32)]] = std::uint32_t;

  static unsigned word_signs(Words words) { return static_cast<unsigned>(_mm256_movemask_ps(__m256(words))); }
  static unsigned doubleword_signs(Words words) { return static_cast<unsigned>(_mm256_movemask_pd(__m256d(words))); }
  static bool is_zero(Words words) { return _mm256_testz_si256(__m256i(words), __m256i(words)) != 0; }
};

}  // namespace

constinit const CpuKernels avx2_kernels = kernels<Avx2>;

}  // namespace warpemu::emulator::hot

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
