// From a file's bytes to a checked module, and back to text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "isa/device.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

struct LoadResult {
  /// Empty when there was an error.
  std::optional<isa::Module> module;
  /// Errors and warnings in the order of the text.
  std::vector<Diagnostic> diagnostics;
};

/// Decodes, parses and checks PTX. A module without any header gets the device's.
[[nodiscard]] LoadResult load_module(std::string_view bytes, std::string name, const isa::DeviceProfile& device);

/// Makes one module of one or more that were loaded for `device`. Private names that collide get a suffix such as `$1`,
/// but for their first use. What no unit defines stays `Linkage::external`. The diagnostics have no excerpts.
[[nodiscard]] LoadResult link_modules(std::vector<isa::Module> units, const isa::DeviceProfile& device);

/// PTX that loads as the same module. A function's blocks become one, so names that would clash there get a suffix.
[[nodiscard]] std::string print_module(const isa::Module& module);

/// Like `print_module`. But ptxas refuses a wait for children from sm_90 on, so such a module is given the oldest
/// target that ptxas knows and that has all its instructions, if there is one.
[[nodiscard]] std::string print_for_assembler(isa::Module module, const isa::DeviceProfile& device);

/// One instruction as `print_module` writes it, but with every name as written and without the final semicolon.
[[nodiscard]] std::string print_instruction(const isa::Module& module, const isa::Function& function,
                                            const isa::Instruction& instruction);

}  // namespace warpemu::frontend
