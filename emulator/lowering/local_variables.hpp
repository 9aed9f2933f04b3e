// Where a function's `.local` variables lie, for a debugger.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "emulator/memory/module_image.hpp"
#include "isa/device.hpp"

namespace warpemu::emulator {

/// Each with its offset into the `ir::Function::local_bytes` that a call of the function puts on the stack.
using LocalVariables = std::vector<std::pair<const isa::Variable*, std::uint64_t>>;

/// For a function that the kernel may call, or for the kernel itself.
[[nodiscard]] LocalVariables find_local_variables(const ModuleImage& image, const isa::Function& kernel,
                                                  const isa::Function& function, const isa::DeviceProfile& device);

}  // namespace warpemu::emulator
