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
