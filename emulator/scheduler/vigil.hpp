// Telling a cluster that is stuck from one that merely waits.
#pragma once

#include <cstdint>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

/// A cluster is stuck when it waits, changes nothing, and comes back to a state that it was in before, registers and
/// all: a spin that counts its tries will end. Only a change from outside can then release it.
class Vigil {
 public:
  /// To be called after each turn. `epoch` changes whenever something outside may have.
  [[nodiscard]] bool finds_stuck(const Cluster& cluster, const Contacts& contacts, std::uint64_t epoch);

  /// Whether it has only waited for some time, so that its turns should be regular.
  [[nodiscard]] bool is_suspicious() const { return quiet_turns_ >= trusted_turns; }
  [[nodiscard]] bool has_looked_outside() const { return has_looked_outside_; }
  /// A long wait gets longer turns, so that the fingerprints cost little.
  [[nodiscard]] std::uint32_t idle_rounds() const;

 private:
  static constexpr std::uint64_t trusted_turns = 8;

  std::uint64_t epoch_ = 0;
  std::uint64_t quiet_turns_ = 0;
  std::uint64_t saved_fingerprint_ = 0;
  bool has_looked_outside_ = false;
};

/// Whether a turn did anything that could end a wait, its own or another cluster's.
[[nodiscard]] inline bool made_progress(const Contacts& contacts) {
  return contacts.wrote_outside || contacts.released || contacts.read_clock;
}

}  // namespace warpemu::emulator
