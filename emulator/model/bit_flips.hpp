// Flips bits of device memory, as radiation does, and plays the part of ECC.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// Strikes distinct words of 64 bits in buffers and global variables, each time that a launch by the host starts.
///
/// Without ECC the bits really flip. With it, memory stays right and the damage is only remembered, until a read finds
/// it or a write replaces it: one wrong bit in a word is then corrected, and two are a fault.
class BitFlips : public Observer {
 public:
  struct Plan {
    std::uint64_t words_per_launch = 0;
    /// 1 or 2.
    unsigned bits_per_word = 1;
    std::uint64_t seed = 0;
    bool has_ecc = false;
  };

  explicit BitFlips(const Plan& plan) : plan_(plan) {}

  /// Lines that say what was struck, and what became of it.
  [[nodiscard]] std::string summary() const;

  [[nodiscard]] bool watches_warps() const override { return plan_.has_ecc; }
  [[nodiscard]] bool watches_instructions() const override { return false; }
  void on_allocate(const Allocation& allocation) override;
  void on_release(const Allocation& allocation) override;
  void on_work_submit(const WorkEvent& work) override;
  void on_work_start(const WorkEvent& work) override;
  void on_access(const WarpEvent& where, const AccessEvent& access) override;
  void on_copy(const CopyEvent& copy) override;

 private:
  /// What is fixed when a launch is queued, so that the host's timing decides nothing.
  struct Exposure {
    /// Counts from 1.
    std::uint64_t launch;
    /// Those with a lower serial number can be struck.
    std::uint64_t allocations;
  };

  struct Strike {
    std::uint64_t word = 0;
    std::uint64_t bits = 0;
  };

  /// Returns those that the summary still has room for.
  std::vector<Strike> strike(const Exposure& exposure);
  Strike flip(const Allocation& allocation, std::uint64_t index, std::mt19937_64& random);
  [[nodiscard]] bool is_near_damage(LaneMask lanes, const AccessEvent& access) const;
  /// Corrects what it can, and returns the first word that it cannot.
  std::optional<std::uint64_t> read(std::uint64_t address, std::uint64_t bytes);
  void write(std::uint64_t address, std::uint64_t bytes);

  const Plan plan_;
  /// Never held while memory's own lock is taken.
  mutable std::mutex mutex_;
  /// By serial number, and the reverse.
  std::map<std::uint64_t, const Allocation*> targets_;
  std::map<const Allocation*, std::uint64_t> serials_;
  std::uint64_t allocations_ = 0;
  std::uint64_t launches_ = 0;
  /// By the id of the work.
  std::map<std::uint64_t, Exposure> queued_;
  /// Under ECC: the wrong bits of each damaged word, by its address.
  std::map<std::uint64_t, std::uint64_t> damage_;
  std::uint64_t struck_ = 0;
  std::uint64_t corrected_ = 0;
  std::uint64_t uncorrectable_ = 0;
  std::string first_strikes_;
};

}  // namespace warpemu::emulator
