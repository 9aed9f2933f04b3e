// From a checked module to lowered code.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/lowering/ir.hpp"
#include "emulator/memory/module_image.hpp"
#include "isa/device.hpp"

namespace warpemu::emulator {

struct LoweringOptions {
  const isa::DeviceProfile* device = nullptr;
  std::optional<std::uint64_t> schedule_seed;
  /// Announces every PTX instruction with `notify`, and keeps every one where it was written.
  bool observed = false;
  bool fuses = true;
  /// Starts each stretch with a `mark`.
  bool marked = false;
};

/// Lowers a kernel and all that it may call, up to but without register allocation. Throws a `Fault` when the kernel,
/// or a function that it calls by name, holds something unsupported.
[[nodiscard]] ir::Program lower_kernel(const ModuleImage& image, std::uint32_t kernel, const LoweringOptions& options);

/// Where a kernel's arguments lie when they are packed.
struct ParameterLayout {
  std::vector<std::uint32_t> offsets;
  std::uint32_t bytes = 0;
};

[[nodiscard]] ParameterLayout lay_out_parameters(const isa::Module& module, const isa::Function& kernel);

}  // namespace warpemu::emulator
