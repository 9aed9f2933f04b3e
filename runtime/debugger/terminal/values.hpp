// Showing registers, expressions and memory.
#pragma once

#include <string>
#include <string_view>

#include "runtime/debugger/terminal/terminal.hpp"

namespace warpemu::debugger {

/// `[/FORMAT] EXPRESSION`, in all lanes of the focused call. A value that they all share is shown once.
void show_expression(Terminal& terminal, std::string_view arguments, std::string_view prefix = {});
/// The same after its number, and with a complaint in place of the value where there is none.
void show_display(Terminal& terminal, unsigned number, std::string_view arguments);
void show_array(Terminal& terminal, std::string_view label, const Symbol& array, char format = 0);

/// As `summarise`, with pointers into buffers and variables as `&y[3]`.
[[nodiscard]] std::string summarise_with_symbols(const Register& reg, LaneMask lanes, std::span<const Symbol> symbols);
/// For a name that has been taken for a register.
void note_hidden_array(const Terminal& terminal, std::string_view name);
/// Without the C++ function or namespace that it is in.
[[nodiscard]] std::string short_name(const Symbol& symbol);
/// `y[3]` or `y[3]+2`, also a little beyond the end. Empty for an address in no symbol.
[[nodiscard]] std::string name_address(std::span<const Symbol> symbols, isa::Space space, std::uint64_t address);

/// What the step that a watchpoint has stopped at does to the watched values.
void show_change(Terminal& terminal, const Breakpoint& watch, const Request& request, bool went_forwards);

/// `waits at barrier 0`
[[nodiscard]] std::string label_wait(const Group& group);

}  // namespace warpemu::debugger
