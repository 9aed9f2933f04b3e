// Which instructions of two variants of a function answer to each other.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "isa/module.hpp"

namespace warpemu::diff {

struct Variant {
  const isa::Module& module;
  const isa::Function& function;
};

/// Pairs of positions, which rise on both sides. Instructions that read the same, and stand once in each, go first;
/// those of them that have changed places stay single. Between them, the rest pair one to one if there are equally
/// many, and else from both ends for as long as their opcodes are the same.
[[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> align(const Variant& one, const Variant& other);

}  // namespace warpemu::diff
