// CUDA C++ goes through the user's own compiler, whose messages go to standard error.
#pragma once

#include <filesystem>
#include <string>

#include "isa/device.hpp"
#include "runtime/cli/system/process.hpp"

namespace warpemu::cli {

[[nodiscard]] bool is_cuda_source(const std::filesystem::path& path);
[[nodiscard]] bool is_clang(const std::filesystem::path& compiler);

/// What `CUDACXX` names, or else nvcc, or else clang. Throws `InputError` when there is none.
[[nodiscard]] std::filesystem::path device_compiler(const std::filesystem::path& source,
                                                    const isa::DeviceProfile& device);

/// The PTX of a source's device code, by that compiler.
[[nodiscard]] std::string compile_device_code(const std::filesystem::path& source, const isa::DeviceProfile& device);

/// A program that can run on warpemu, by nvcc. The flags of a first line `// nvcc: FLAGS` come before `flags`.
void build_program(const std::filesystem::path& source, const std::filesystem::path& program,
                   const isa::DeviceProfile& device, const std::string& flags);

}  // namespace warpemu::cli
