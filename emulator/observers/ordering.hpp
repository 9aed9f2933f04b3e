// What an access or a fence promises under the PTX memory model.
#pragma once

#include <cstdint>

#include "isa/module.hpp"

namespace warpemu::emulator {

/// The threads that an operation is atomic with. A weak access has `none`, and `.sys` is no wider than `.gpu` here.
enum class Scope : std::uint8_t { none, block, cluster, device };

struct Ordering {
  Scope scope = Scope::none;
  bool releases = false;
  bool is_volatile = false;

  friend auto operator<=>(const Ordering&, const Ordering&) = default;
};

/// For a load, a store, an atomic, an mbarrier's operation or a fence. A proxy fence has no scope.
[[nodiscard]] Ordering ordering_of(const isa::Instruction& instruction);

}  // namespace warpemu::emulator
