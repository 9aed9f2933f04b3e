// CUDA C++ from a page, through a compiler that can read only itself and the system's headers.
#pragma once

#include <string>

#include "runtime/playground/json.hpp"

namespace warpemu::playground {

/// What the PTX's `.file` calls the page's source.
inline constexpr std::string_view source_name = "kernel.cu";

/// Empty when it can.
[[nodiscard]] std::string why_cuda_cannot_be_compiled();

/// Takes `cuda` and `device`, and gives `ptx`, which is null after an error, and `messages`. It works in `TMPDIR`, and
/// confines the process for good.
[[nodiscard]] Json compile(const Fields& request);

}  // namespace warpemu::playground
