// What a kernel can reach: functions, variables and features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "isa/module.hpp"

namespace warpemu::emulator {

struct Reach {
  /// The kernel, the defined functions that calls name, and then those that only an indirect call can reach.
  std::vector<std::uint32_t> functions;
  /// How many of `functions` are of the first two kinds.
  std::size_t called_by_name = 0;
  std::set<std::uint32_t> variables;
  bool sees_cluster_ranks = false;
  bool uses_reserved_shared = false;
  bool swaps_words = false;
};

[[nodiscard]] Reach find_reach(const isa::Module& module, std::uint32_t kernel);

/// Calls `visit` for an operand and for all that is nested in it.
template <class Visitor>
void for_each_nested(const isa::Operand& operand, const Visitor& visit) {
  visit(operand);
  for (const isa::Operand& element : operand.elements) for_each_nested(element, visit);
}

}  // namespace warpemu::emulator
