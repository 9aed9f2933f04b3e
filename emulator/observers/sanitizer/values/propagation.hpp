// Which bits of an operation's results are undefined, given those of its sources.
#pragma once

#include <span>

#include "emulator/observers/sanitizer/values/activation.hpp"

namespace warpemu::emulator {

/// For an operation whose results depend on each lane's own sources.
void propagate(const ir::Op& op, const Activation& registers, LaneMask lanes);

struct ExchangeParty {
  const ir::Op* op;
  Activation registers;
  LaneMask lanes;
};

/// A shuffle's result is undefined where it reads a lane that takes no part.
void propagate_between_lanes(std::span<const ExchangeParty> parties);

}  // namespace warpemu::emulator
