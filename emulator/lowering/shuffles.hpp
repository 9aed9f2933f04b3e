// Which lane a lowered `shuffle` reads.
#pragma once

#include <cstdint>

#include "emulator/lowering/ir.hpp"
#include "isa/lane/warp.hpp"

namespace warpemu::emulator {

/// `b` and `c` are the lane's second and third sources.
[[nodiscard]] inline isa::lane::ShuffleSource shuffle_source(const ir::Op& op, std::uint32_t lane, std::uint32_t b,
                                                             std::uint32_t c) {
  using enum isa::lane::Shuffle;
  switch (static_cast<isa::lane::Shuffle>(op.immediate)) {
    case up: return isa::lane::shuffle_source<up>(lane, b, c);
    case down: return isa::lane::shuffle_source<down>(lane, b, c);
    case bfly: return isa::lane::shuffle_source<bfly>(lane, b, c);
    default: return isa::lane::shuffle_source<idx>(lane, b, c);
  }
}

}  // namespace warpemu::emulator
