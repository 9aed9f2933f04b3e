// From a user's text to the arguments of a kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/cli/job/workspace.hpp"

namespace warpemu::cli {

/// The items of a comma-separated list, where braces group: `1,{2,3},x` has three.
[[nodiscard]] std::vector<std::string_view> split_arguments(std::string_view list);

/// `saxpy(.u32 n, .f32 a, .u64 x, .u64 y)`
[[nodiscard]] std::string signature_of(const Kernel& kernel);

/// Checks each argument against its parameter. A name in `elsewhere` stands for that address or handle.
[[nodiscard]] std::vector<Argument> bind_arguments(const Launch& launch, const Kernel& kernel,
                                                   const Workspace& workspace, const Addresses& elsewhere = {});

}  // namespace warpemu::cli
