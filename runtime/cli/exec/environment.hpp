// The environment in which a program finds warpemu in place of NVIDIA's libraries.
#pragma once

#include <string>
#include <vector>

#include "runtime/cli/command.hpp"

namespace warpemu::cli {

struct Variable {
  std::string name;
  std::string value;
};

/// What `exec` and `env` both take, beside the emulator's settings.
[[nodiscard]] std::vector<Option> environment_options();

/// The variables to set, given those that are set already. Refuses a bad setting in either.
[[nodiscard]] std::vector<Variable> environment_for(const Invocation& invocation, bool preload);

}  // namespace warpemu::cli
