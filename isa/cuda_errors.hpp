// The error codes of CUDA's Runtime and Driver APIs. Kernels can ask about the Runtime's too.
#pragma once

#include <optional>

namespace warpemu::isa {

/// Programs print the name and the description, so both are spelled exactly as CUDA returns them.
struct CudaError {
  const char* name;
  const char* description;
};

/// A code that the Runtime lacks gets "unrecognized error code" for both texts.
[[nodiscard]] CudaError find_runtime_error(int code);
/// Empty for a code that the Driver lacks.
[[nodiscard]] std::optional<CudaError> find_driver_error(int code);

}  // namespace warpemu::isa
