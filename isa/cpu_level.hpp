// Compiles a function once for each CPU level, and calls the copy that is asked for.
#pragma once

#include "isa/computation.hpp"

namespace warpemu::isa {
namespace detail {

// Flattening inlines all that the function calls, so nothing that the linker shares needs more than the baseline.
template <auto Function, class... Arguments>
[[gnu::flatten]] void at_baseline(Arguments&... arguments) {
  Function(arguments...);
}

#ifdef __x86_64__
template <auto Function, class... Arguments>
[[gnu::flatten, gnu::target("avx2,fma,bmi2,popcnt")]] void at_avx2(Arguments&... arguments) {
  Function(arguments...);
}

template <auto Function, class... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi2,popcnt")]] void at_avx512(
    Arguments&... arguments) {
  Function(arguments...);
}
#endif

}  // namespace detail

template <auto Function, class... Arguments>
void call_at([[maybe_unused]] CpuLevel level, Arguments&... arguments) {
#ifdef __x86_64__
  if (level == CpuLevel::avx512) return detail::at_avx512<Function>(arguments...);
  if (level == CpuLevel::avx2) return detail::at_avx2<Function>(arguments...);
#endif
  detail::at_baseline<Function>(arguments...);
}

}  // namespace warpemu::isa
