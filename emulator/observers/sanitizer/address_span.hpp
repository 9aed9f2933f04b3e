// The addresses of a warp's access, taken as a whole. Most checks of most accesses need no more.
#pragma once

#include <cstdint>

#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

struct AddressSpan {
  std::uint64_t start = 0;
  /// To the end of the highest access. Beyond any memory if the addresses are far apart.
  std::uint64_t bytes = 0;
  /// Whether it is known that the lanes touch every byte.
  bool is_dense = false;

  [[nodiscard]] bool lies_in(std::uint64_t first, std::uint64_t size) const {
    return start - first < size && bytes <= size - (start - first);
  }
};

/// For one or more lanes.
[[nodiscard]] AddressSpan span_of(const WarpEvent& where, const AccessEvent& access, LaneMask lanes);

}  // namespace warpemu::emulator
