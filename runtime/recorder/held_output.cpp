#include "runtime/recorder/held_output.hpp"

#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/guest/output.hpp"

namespace warpemu::cuda::recorder {

void hold_output(std::string_view text) { immortal<KernelOutput>().add(text); }

void release_output() noexcept { immortal<KernelOutput>().flush(); }

}  // namespace warpemu::cuda::recorder
