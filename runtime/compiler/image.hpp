// From an object file to machine code that can be copied anywhere and run.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::compiler {

/// `object` is LLVM's own ELF for x86-64, with one global function and no need of anything outside. The image starts
/// with a jump to that function. Throws `std::runtime_error`.
[[nodiscard]] std::string make_image(std::string_view object);

}  // namespace warpemu::compiler
