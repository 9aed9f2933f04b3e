#include "emulator/interpreter/transfers/mbarrier.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "emulator/fault.hpp"
#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

// The layout is opaque to kernels. As on an H100, each count is negated.
constexpr unsigned expected_shift = 1;
constexpr unsigned bytes_shift = 21;
constexpr unsigned pending_shift = 43;
constexpr unsigned parity_shift = 63;
constexpr std::uint64_t count_mask = Mbarrier::most;
constexpr std::uint64_t bytes_mask = 2 * count_mask + 1;

std::int64_t read_count(std::uint64_t bits, unsigned shift, std::uint64_t mask) {
  return static_cast<std::int64_t>(-(bits >> shift) & mask);
}

std::uint64_t place_count(std::int64_t count, unsigned shift, std::uint64_t mask) {
  return (static_cast<std::uint64_t>(-count) & mask) << shift;
}

/// An H100 reports too many arrivals as it does a trap.
[[noreturn]] void refuse(unsigned lane, const std::string& message) { throw Trap(FaultKind::trap, lane, message); }

}  // namespace

Mbarrier::Mbarrier(std::uint64_t bits)
    : expected_(read_count(bits, expected_shift, count_mask)),
      bytes_(read_count(bits, bytes_shift, bytes_mask)),
      pending_(read_count(bits, pending_shift, count_mask)),
      parity_(bits >> parity_shift != 0) {
  if (bytes_ > most) bytes_ -= 2 * (most + 1);
}

Mbarrier Mbarrier::at(const std::byte* memory) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, memory, sizeof bits);
  return Mbarrier(bits);
}

Mbarrier Mbarrier::expecting(std::uint32_t arrivals, unsigned lane) {
  if (arrivals > most) refuse(lane, fmt::format("an mbarrier's count must be at most {}, not {}", most, arrivals));
  Mbarrier barrier(0);
  barrier.expected_ = barrier.pending_ = arrivals;
  return barrier;
}

std::uint64_t Mbarrier::bits() const {
  return place_count(expected_, expected_shift, count_mask) | place_count(bytes_, bytes_shift, bytes_mask) |
         place_count(pending_, pending_shift, count_mask) | std::uint64_t{parity_} << parity_shift;
}

void Mbarrier::store(std::byte* memory) const {
  const std::uint64_t value = bits();
  std::memcpy(memory, &value, sizeof value);
}

std::string Mbarrier::describe() const {
  if (expected_ == 0 && pending_ == 0 && bytes_ == 0) return "is not initialised";
  if (bytes_ < 0) {
    return fmt::format("still needs {} and has had {} more than it expects", counted(pending_, "arrival"),
                       counted(-bytes_, "byte"));
  }
  return fmt::format("still needs {} and {}", counted(pending_, "arrival"), counted(bytes_, "byte"));
}

void Mbarrier::arrive(std::uint32_t count, unsigned lane) {
  require_valid(lane);
  if (count > pending_) refuse(lane, fmt::format("{} at an mbarrier that {}", counted(count, "arrival"), describe()));
  pending_ -= count;
  advance_if_complete();
}

void Mbarrier::add_arrivals(std::uint32_t count, unsigned lane) {
  require_valid(lane);
  if (pending_ + count > most) refuse(lane, fmt::format("an mbarrier can wait for at most {} arrivals", most));
  pending_ += count;
}

void Mbarrier::drop(std::uint32_t count, unsigned lane) {
  require_valid(lane);
  if (count > expected_) refuse(lane, fmt::format("cannot drop {} of an mbarrier's {} arrivals", count, expected_));
  expected_ -= count;
}

void Mbarrier::add_bytes(std::int64_t bytes, unsigned lane) {
  require_valid(lane);
  bytes_ += bytes;
  if (std::abs(bytes_) > most) {
    refuse(lane, fmt::format("an mbarrier's count of bytes must stay within ±{}, and would be {}", most, bytes_));
  }
  advance_if_complete();
}

void Mbarrier::require_valid(unsigned lane) const {
  if (expected_ == 0 && pending_ == 0 && bytes_ == 0) refuse(lane, "the mbarrier is not initialised");
}

void Mbarrier::advance_if_complete() {
  if (pending_ != 0 || bytes_ != 0) return;
  parity_ = !parity_;
  pending_ = expected_;
}

}  // namespace warpemu::emulator
