// What kernels have printed. The recorder takes it early, but the program must not see it before it would on a GPU.
#pragma once

#include <string_view>

namespace warpemu::cuda::recorder {

void hold_output(std::string_view text);
/// For each call that waits for the device.
void release_output() noexcept;

}  // namespace warpemu::cuda::recorder
