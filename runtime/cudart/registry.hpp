// The kernels and variables that a program registers before `main`, by the host addresses that stand for them.
// A fat binary goes to the driver when something in it is first needed.
#pragma once

#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

/// An address that nobody registered is taken for one of the driver's handles, as `cudaGetKernel` gives them out.
[[nodiscard]] FunctionHandle find_kernel(const void* address);

/// The reverse of `find_kernel`.
[[nodiscard]] const void* address_of(FunctionHandle kernel);

struct Variable {
  DeviceAddress address;
  std::size_t bytes;
};

/// The current context's copy.
[[nodiscard]] Variable find_variable(const void* symbol);

}  // namespace warpemu::cudart
