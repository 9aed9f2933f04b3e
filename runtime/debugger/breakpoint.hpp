// Where a session stops by itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/debugger/views.hpp"

namespace warpemu::debugger {

/// Stops before any of some instructions. `find_sites` gives them for a line, a label or a function.
struct AtSites {
  std::vector<Site> sites;
};

/// Stops after an access going forwards, and before it going backwards.
struct OnMemory {
  Range range;
  bool on_loads = false;
  bool on_stores = true;
};

/// The same for an instruction that writes a register of a warp.
struct OnRegister {
  WarpId warp;
  const isa::Function* function = nullptr;
  /// Into `Function::registers`.
  std::vector<std::uint32_t> registers;
  LaneMask lanes = isa::all_lanes;
  /// How many calls deep, if that matters.
  std::optional<std::uint32_t> depth;
};

struct Breakpoint {
  std::variant<AtSites, OnMemory, OnRegister> trigger;
  /// Empty, or an expression that must hold in one of the lanes, such as `%r1 > 5 && %ctaid.x == 2`.
  std::string condition;
  bool is_enabled = true;
};

/// `LINE` or `FILE:LINE` of the PTX, `FILE:LINE` of the source that it was compiled from, `LABEL`, `FUNCTION` or
/// `FUNCTION:LABEL`. A line without an instruction stands for the next that has one. Throws `InputError`.
[[nodiscard]] std::vector<Site> find_sites(const isa::Module& module, std::string_view location);

}  // namespace warpemu::debugger
