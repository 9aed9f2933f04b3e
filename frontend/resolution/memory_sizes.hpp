// The limits on parameter, constant and static shared memory that hold before any launch.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/resolution/context.hpp"

namespace warpemu::frontend {

/// Where a variable starts when it is placed after `offset` bytes.
[[nodiscard]] inline std::uint64_t start_after(std::uint64_t offset, const isa::Variable& variable) {
  return (offset + variable.alignment - 1) / variable.alignment * variable.alignment;
}

void check_parameter_size(ModuleContext& context, const isa::Prototype& kernel, Text name);

/// More constant or shared memory than there is.
struct Excess {
  /// The first of `Module::variables` that ends past the limit.
  std::uint32_t variable = 0;
  std::string message;
  std::string suggestion;
};

/// For a module that is complete and has no other error.
[[nodiscard]] std::vector<Excess> find_memory_excesses(const isa::Module& module, const isa::DeviceProfile& device);

}  // namespace warpemu::frontend
