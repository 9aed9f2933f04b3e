// The error codes of the CUDA Runtime API, which both host programs and kernels can ask about.
#pragma once

namespace warpemu::isa {

/// Programs print the name and the description, so both are spelled exactly as CUDA returns them.
struct CudaError {
  int code;
  const char* name;
  const char* description;
};

/// A code that CUDA lacks gets "unrecognized error code" for both texts.
[[nodiscard]] CudaError find_cuda_error(int code);

}  // namespace warpemu::isa
