// Comparing one access with those that shadow memory remembers, and leaving its stamps.
#pragma once

#include <cstdint>

#include "emulator/observers/sanitizer/races/notes.hpp"

namespace warpemu::emulator::races {

void check_access(Registry& registry, const WarpEvent& where, const AccessEvent& access, const NumberedSite& site);
void check_transfer(Registry& registry, ActorNotes& transfer, const GlobalMemory& memory, std::uint64_t address,
                    std::uint64_t bytes, const NumberedSite& site);

/// What a delivery's stamp has in place of a thread.
[[nodiscard]] constexpr unsigned mbarrier_tag(std::uint32_t offset) {
  return offset / sizeof(std::uint64_t) % (1U << Stamp::thread_bits);
}

}  // namespace warpemu::emulator::races
