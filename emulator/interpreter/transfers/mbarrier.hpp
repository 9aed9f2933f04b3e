// An mbarrier: the 64 bits that it has in shared memory, and what arrivals and bytes do to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace warpemu::emulator {

/// An operation that PTX leaves undefined throws a `Trap` for the lane.
class Mbarrier {
 public:
  /// The limit of every count.
  static constexpr std::int64_t most = (1 << 20) - 1;

  explicit Mbarrier(std::uint64_t bits);
  [[nodiscard]] static Mbarrier at(const std::byte* memory);
  [[nodiscard]] static Mbarrier expecting(std::uint32_t arrivals, unsigned lane);
  [[nodiscard]] std::uint64_t bits() const;
  void store(std::byte* memory) const;

  [[nodiscard]] bool parity() const { return parity_; }
  [[nodiscard]] std::int64_t pending_arrivals() const { return pending_; }
  /// What the phase lacks, for the report of a hang: "still needs 1 arrival and 512 bytes".
  [[nodiscard]] std::string describe() const;

  void arrive(std::uint32_t count, unsigned lane);
  /// Makes the current phase wait for further arrivals.
  void add_arrivals(std::uint32_t count, unsigned lane);
  /// Makes all later phases wait for fewer.
  void drop(std::uint32_t count, unsigned lane);
  /// Positive for bytes to expect, and negative for bytes that have come, which they may do first.
  void add_bytes(std::int64_t bytes, unsigned lane);
  /// Keeps the parity, so that a thread which is late to look still finds its phase complete.
  void invalidate() { expected_ = pending_ = bytes_ = 0; }

 private:
  void require_valid(unsigned lane) const;
  void advance_if_complete();

  std::int64_t expected_;
  std::int64_t bytes_;
  std::int64_t pending_;
  bool parity_;
};

}  // namespace warpemu::emulator
