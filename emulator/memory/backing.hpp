// Host memory behind device memory.
#pragma once

#include <cstddef>

namespace warpemu::emulator {

/// Zeroed and aligned to a cache line. A large one takes no room until it is touched.
class Backing {
 public:
  Backing() = default;
  /// Throws `std::bad_alloc`.
  explicit Backing(std::size_t bytes);
  /// One that starts at a multiple of `alignment`, which is one of the system's page size.
  Backing(std::size_t bytes, std::size_t alignment);
  Backing(Backing&& other) noexcept { swap(other); }
  Backing& operator=(Backing&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Backing();

  [[nodiscard]] std::byte* data() const { return data_; }
  /// Gives the pages of a large backing, which must hold only zeros, back to the system. It stays readable.
  void drop_pages() const;

 private:
  void swap(Backing& other) noexcept;

  std::byte* data_ = nullptr;
  /// Null when the bytes come from the heap.
  void* mapping_ = nullptr;
  std::size_t mapped_bytes_ = 0;
};

}  // namespace warpemu::emulator
