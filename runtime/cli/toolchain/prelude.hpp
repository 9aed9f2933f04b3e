// The text of prelude.cuh, which the build puts into the program.
#pragma once

#include <string_view>

namespace warpemu::cli {

extern const std::string_view clang_prelude;

}  // namespace warpemu::cli
