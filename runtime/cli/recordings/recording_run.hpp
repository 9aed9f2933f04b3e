// A run under the recorder, from its start to the finished file.
#pragma once

#include <string>
#include <string_view>

#include "runtime/cli/command.hpp"

namespace warpemu::cli {

/// Whether a setting says how launches run, and does not add a tool. Recording and replaying take only those.
[[nodiscard]] bool bears_on_launches(std::string_view setting);

/// Each runs in a child process, and ends this one as that does.
[[nodiscard]] Status record_program(const Invocation& invocation, const std::string& nvcc_flags);
[[nodiscard]] Status record_job(const Invocation& invocation);

}  // namespace warpemu::cli
