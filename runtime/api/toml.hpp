// toml++, which toml.cpp compiles once. As a shared library it would be loaded with libcuda by every CUDA program.
#pragma once

#define TOML_HEADER_ONLY 0
#define TOML_ENABLE_FORMATTERS 0
#include <string>
#include <string_view>

#include <toml++/toml.h>

namespace warpemu::internal {

/// Throws `toml::parse_error`, also for a text on which toml++ would run out of stack, or take quadratic time.
[[nodiscard]] toml::table parse_toml(std::string_view text);

/// What is wrong, without what toml++ says it was parsing.
[[nodiscard]] std::string explain(const toml::parse_error& error);

}  // namespace warpemu::internal
