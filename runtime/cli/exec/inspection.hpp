// What can be told about a program before it runs. The libraries catch the same mistakes later, in its children too.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "isa/device.hpp"

namespace warpemu::cli {

/// As a shell finds it. Refuses what is no program.
[[nodiscard]] std::filesystem::path locate_program(const std::string& name);

/// Refuses a program that could run no kernel, and warns of one that may fail. Scripts and unreadable files pass.
void inspect_program(const std::filesystem::path& path, std::string_view name, const isa::DeviceProfile& device);

/// Whether its `DT_RPATH`, which beats `LD_LIBRARY_PATH`, could lead to NVIDIA's libraries.
[[nodiscard]] bool needs_preload(const std::filesystem::path& path);

}  // namespace warpemu::cli
