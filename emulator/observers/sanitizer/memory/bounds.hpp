// The limits of shared and constant variables and of local frames, which have neighbours where allocations have gaps.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/interpreter/state.hpp"
#include "emulator/observers/sanitizer/finding.hpp"
#include "emulator/observers/sanitizer/memory/provenance.hpp"

namespace warpemu::emulator {

/// Made once for a kernel, and then constant.
class VariableBounds {
 public:
  explicit VariableBounds(const Executable& executable);

  /// For an access that an operation makes itself.
  void check(const WarpEvent& where, const AccessEvent& access, Findings& findings) const;

 private:
  struct FunctionFacts {
    Provenances provenances;
    /// That of each instruction's address.
    std::vector<Provenance> addresses;
    std::uint64_t frame_alignment;
  };

  /// A variable, and the activation that took its address.
  struct Target {
    std::uint32_t variable;
    std::uint32_t frame;
  };

  [[nodiscard]] const FunctionFacts& facts_of(const Routine& routine) const;
  [[nodiscard]] std::optional<Target> find_target(const WarpEvent& where) const;

  const Executable& executable_;
  /// By routine.
  std::vector<FunctionFacts> functions_;
  /// By variable.
  std::vector<std::uint32_t> shared_addresses_;
};

}  // namespace warpemu::emulator
