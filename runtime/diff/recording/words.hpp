// The words of memory that could be pointers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace warpemu::diff {

/// Code that counts from 1, or that has a halo, takes a pointer to just before its memory: by so many bytes at most.
inline constexpr std::uint64_t longest_lead = 64;

[[nodiscard]] inline std::uint64_t word_at(std::span<const std::byte> bytes, std::size_t offset) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

/// Calls `visit(offset, word)` for each aligned 64-bit word of bytes that lie at `address`, unless it is too small or
/// too large to be an address.
template <class Visit>
void for_each_address(std::span<const std::byte> bytes, std::uint64_t address, const Visit& visit) {
  for (std::size_t offset = (0 - address) % 8; offset + 8 <= bytes.size(); offset += 8) {
    const std::uint64_t word = word_at(bytes, offset);
    if (word >> 16 != 0 && word >> 48 == 0) visit(offset, word);
  }
}

}  // namespace warpemu::diff
