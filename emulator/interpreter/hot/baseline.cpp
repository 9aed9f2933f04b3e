// The hot handlers for any host, and the choice between the levels.
#include "emulator/interpreter/hot/kernels.hpp"

namespace warpemu::emulator {
namespace hot {
namespace {

struct Baseline {
  using Words [[gnu::vector_size(16)]] = std::uint32_t;

  static unsigned word_signs(Words words) {
    const Words bits = (words >> 31) * Words{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }
  static unsigned doubleword_signs(Words words) { return words[1] >> 31 | words[3] >> 31 << 1; }
  static bool is_zero(Words words) { return (words[0] | words[1] | words[2] | words[3]) == 0; }
};

}  // namespace

constinit const CpuKernels baseline_kernels = kernels<Baseline>;

}  // namespace hot

const CpuKernels& kernels_for([[maybe_unused]] CpuLevel level) {
#ifdef __x86_64__
  if (level == CpuLevel::avx512) return hot::avx512_kernels;
  if (level == CpuLevel::avx2) return hot::avx2_kernels;
#endif
  return hot::baseline_kernels;
}

}  // namespace warpemu::emulator
