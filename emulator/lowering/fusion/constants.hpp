// The values that a GPU's compiler knows while it compiles, as far as that changes what it computes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator {

/// Literals, and the registers that are only ever set to one. Needs ordered blocks.
class Constants {
 public:
  Constants(const ir::Function& function, const ir::Program& program);

  [[nodiscard]] std::optional<std::uint64_t> operator[](ir::Value value) const {
    return value.is_invariant ? program_.invariants[value.index].literal : of_registers_[value.index];
  }

 private:
  const ir::Program& program_;
  std::vector<std::optional<std::uint64_t>> of_registers_;
};

}  // namespace warpemu::emulator
