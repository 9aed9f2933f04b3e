// One access to one word, as shadow memory remembers it.
#pragma once

#include <cstdint>

#include "emulator/lanes.hpp"
#include "emulator/observers/sanitizer/races/knowledge.hpp"

namespace warpemu::emulator::races {

inline constexpr unsigned word_bytes = 4;

/// From the top: its moment, which also names its block; its thread; whether it writes; its site; and a bit for each
/// byte. So stamps compare as their moments do, and zero is no access.
class Stamp {
 public:
  static constexpr unsigned site_bits = 15;
  static constexpr unsigned thread_bits = 10;
  static constexpr unsigned moment_bits = 64 - thread_bits - 1 - site_bits - word_bytes;
  static constexpr unsigned all_bytes = (1U << word_bytes) - 1;
  /// The moment of an asynchronous copy that has not landed, which nothing comes after.
  static constexpr Moment in_flight = (Moment{1} << moment_bits) - 1;

  constexpr Stamp() = default;
  constexpr explicit Stamp(Moment moment, unsigned thread = 0, bool writes = false, unsigned site = 0)
      : bits_(moment << moment_shift | std::uint64_t{thread} << thread_shift | std::uint64_t{writes} << write_shift |
              std::uint64_t{site} << word_bytes) {}

  [[nodiscard]] constexpr Moment moment() const { return bits_ >> moment_shift; }
  [[nodiscard]] constexpr unsigned thread() const { return field(thread_shift, thread_bits); }
  [[nodiscard]] constexpr unsigned warp() const { return thread() / warp_size; }
  [[nodiscard]] constexpr unsigned lane() const { return thread() % warp_size; }
  [[nodiscard]] constexpr bool writes() const { return field(write_shift, 1) != 0; }
  [[nodiscard]] constexpr unsigned site() const { return field(word_bytes, site_bits); }
  [[nodiscard]] constexpr unsigned bytes() const { return field(0, word_bytes); }

  [[nodiscard]] constexpr bool is_empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool covers(Stamp other) const { return (other.bytes() & ~bytes()) == 0; }
  [[nodiscard]] constexpr bool differs_only_in_bytes(Stamp other) const { return (bits_ ^ other.bits_) <= all_bytes; }

  /// For a stamp of a warp's first lane.
  [[nodiscard]] constexpr Stamp of_lane(unsigned lane) const { return with(std::uint64_t{lane} << thread_shift); }
  [[nodiscard]] constexpr Stamp with_bytes(unsigned more) const { return with(more); }

  friend constexpr auto operator<=>(Stamp, Stamp) = default;

 private:
  static constexpr unsigned write_shift = word_bytes + site_bits;
  static constexpr unsigned thread_shift = write_shift + 1;
  static constexpr unsigned moment_shift = thread_shift + thread_bits;

  [[nodiscard]] constexpr unsigned field(unsigned shift, unsigned bits) const {
    return static_cast<unsigned>(bits_ >> shift) & ((1U << bits) - 1);
  }
  [[nodiscard]] constexpr Stamp with(std::uint64_t more) const {
    Stamp stamp = *this;
    stamp.bits_ |= more;
    return stamp;
  }

  alignas(std::uint64_t) std::uint64_t bits_ = 0;
};

}  // namespace warpemu::emulator::races
