// The environment in which a program finds warpemu in place of NVIDIA's libraries.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/cli/command.hpp"

namespace warpemu::cli {

struct Variable {
  std::string name;
  std::string value;
};

/// Where warpemu's CUDA libraries are. The build folder and an installation have the same shape.
[[nodiscard]] std::filesystem::path library_folder();

/// What `exec` and `env` both take, beside the emulator's settings.
[[nodiscard]] std::vector<Option> environment_options();

[[nodiscard]] Option nvcc_option();
/// All that it gives, in one text. Refuses it unless the first operand is a .cu file.
[[nodiscard]] std::string nvcc_flags(const Invocation& invocation);

/// The variables to set, given those that are set already. Refuses a bad setting in either.
/// `driver` is another `libcuda.so.1` to put before the emulator's.
[[nodiscard]] std::vector<Variable> environment_for(const Invocation& invocation, bool preload,
                                                    const std::filesystem::path& driver = {});

}  // namespace warpemu::cli
