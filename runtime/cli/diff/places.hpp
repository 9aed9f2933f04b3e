// How the reports of `diff` name threads, instructions and values.
#pragma once

#include <string>
#include <string_view>

#include "emulator/fault.hpp"
#include "runtime/cli/arrays/element.hpp"

namespace warpemu::cli {

/// `block (1,0,0), thread (7,0,0)`
[[nodiscard]] std::string label_thread(const emulator::ThreadId& thread);
/// `saxpy.ptx:30:5`, and ` (saxpy.cu:4)` where `.loc` says so.
[[nodiscard]] std::string label_site(const isa::Module& module, const emulator::Site& site);
[[nodiscard]] std::string instruction_at(const isa::Module& module, const emulator::Site& site);
/// `8.5 (0x41080000)`
[[nodiscard]] std::string label_value(Type type, Bits bits);

}  // namespace warpemu::cli
