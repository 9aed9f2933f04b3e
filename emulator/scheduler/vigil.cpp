#include "emulator/scheduler/vigil.hpp"

#include <algorithm>
#include <bit>

#include "emulator/interpreter/inspection.hpp"

namespace warpemu::emulator {

bool Vigil::finds_stuck(const Cluster& cluster, const Contacts& contacts, std::uint64_t epoch) {
  const bool awaits_scheduler = contacts.awaits_children || contacts.awaits_launch_pool;
  const bool waited = contacts.waited || awaits_scheduler;
  if (epoch != epoch_ || made_progress(contacts) || (!waited && is_suspicious())) *this = {};
  epoch_ = epoch;
  if (!waited || made_progress(contacts)) return false;
  has_looked_outside_ |= contacts.polled_outside || contacts.waited_outside || awaits_scheduler;
  if (++quiet_turns_ <= trusted_turns) return false;

  // Brent's way of finding a cycle: compare with a state that is saved ever more rarely.
  const std::uint64_t present = fingerprint(cluster);
  const std::uint64_t turn = quiet_turns_ - trusted_turns;
  if (turn > 1 && present == saved_fingerprint_) return true;
  if (std::has_single_bit(turn)) saved_fingerprint_ = present;
  return false;
}

std::uint32_t Vigil::idle_rounds() const {
  constexpr std::uint64_t most = 1024;
  return static_cast<std::uint32_t>(std::min(std::bit_floor(1 + quiet_turns_ / (2 * trusted_turns)), most));
}

}  // namespace warpemu::emulator
