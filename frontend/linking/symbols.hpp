// Decides which of the units' declarations of a name is the one that counts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

/// A function, or a variable at module scope, of one of the units.
struct Declared {
  std::uint32_t unit = 0;
  std::uint32_t index = 0;
  bool is_function = false;

  bool operator==(const Declared&) const = default;
};

/// The names that units share: those declared `.extern`, `.visible`, `.weak` or `.common`. Keys point into the units.
using SharedSymbols = std::unordered_map<std::string_view, Declared>;

/// A `.visible` definition beats the largest `.common`, that beats the first `.weak`, and any beats an `.extern`.
/// Adds a diagnostic for each declaration that does not agree with the winner.
[[nodiscard]] SharedSymbols resolve_symbols(std::span<const isa::Module> units, std::vector<Diagnostic>& diagnostics);

}  // namespace warpemu::frontend
