// Copying bytes that kernels may be polling.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace warpemu::emulator {

/// As `memmove`, but a copy of one aligned word or doubleword, which is how a host sets or reads a flag, is atomic.
inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  const auto copies_one = [&]<class T>(T /*of_type*/) {
    const std::uintptr_t addresses = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
    if (bytes != sizeof(T) || addresses % sizeof(T) != 0) return false;
    std::atomic_ref(*reinterpret_cast<T*>(to)) =
        std::atomic_ref(*reinterpret_cast<T*>(const_cast<std::byte*>(from))).load();
    return true;
  };
  if (bytes != 0 && !copies_one(std::uint32_t{}) && !copies_one(std::uint64_t{})) std::memmove(to, from, bytes);
}

}  // namespace warpemu::emulator
