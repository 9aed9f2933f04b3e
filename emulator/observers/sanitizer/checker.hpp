// The sanitizer's checkers.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "emulator/observers/sanitizer/finding.hpp"

namespace warpemu::emulator {

/// An observer that looks for one sort of bug. It sees optimised code, with warps in lockstep and clusters in parallel.
class Checker : public Observer {
 public:
  explicit Checker(Findings& findings) : findings_(findings) {}

  [[nodiscard]] bool watches_instructions() const override { return false; }
  [[nodiscard]] bool takes_blocks_in_parallel() const override { return true; }
  /// A CUDA program has been given memory, which holds nothing yet and which it must free.
  virtual void on_program_allocation(const Allocation& /*allocation*/) {}
  /// A copy or fill by the host has been refused, because of what is or is not at the address.
  virtual void on_refused_copy(std::uint64_t /*address*/, const std::string& /*why*/) {}
  /// For what shows only at the end. The machine may be gone, or still running.
  virtual void finish() {}

 protected:
  [[nodiscard]] Findings& findings() const { return findings_; }

 private:
  Findings& findings_;
};

struct Check {
  std::string_view name;
  std::unique_ptr<Checker> (*make)(Findings& findings);
};

[[nodiscard]] std::span<const Check> all_checks();

}  // namespace warpemu::emulator
