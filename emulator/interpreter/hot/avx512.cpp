// The hot handlers for hosts with AVX-512.
#include "emulator/interpreter/hot/prelude.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2,f16c"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2,f16c")
#endif

#include "emulator/interpreter/hot/kernels.hpp"

namespace warpemu::emulator::hot {
namespace {

struct Avx512 {
  using Words [[gnu::vector_size(64)]] = std::uint32_t;

  static unsigned word_signs(Words words) { return _mm512_movepi32_mask(__m512i(words)); }
  static unsigned doubleword_signs(Words words) { return _mm512_movepi64_mask(__m512i(words)); }
  static bool is_zero(Words words) { return _mm512_test_epi32_mask(__m512i(words), __m512i(words)) == 0; }
};

}  // namespace

constinit const CpuKernels avx512_kernels = kernels<Avx512>;

}  // namespace warpemu::emulator::hot

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
