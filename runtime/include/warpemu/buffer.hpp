// Device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <warpemu/export.hpp>

namespace warpemu {

/// A range of device memory. Copies of a `Buffer` share it; it is freed with the last one, once the launches made so
/// far have ended.
///
/// Reads and writes first wait for the device, as `Device::synchronize` does, and throw what it throws. They throw
/// `InputError` for a range that does not lie in the buffer.
class WARPEMU_API Buffer {
 public:
  /// What a kernel sees. The host cannot dereference it.
  [[nodiscard]] std::uint64_t address() const noexcept;
  /// In bytes.
  [[nodiscard]] std::size_t size() const noexcept;

  void write(std::span<const std::byte> bytes, std::size_t offset = 0);
  void read(std::span<std::byte> bytes, std::size_t offset = 0) const;

  /// As many whole values as the buffer holds.
  template <class T>
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size() / sizeof(T));
    read(std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  friend struct internal::Access;
  struct State;
  explicit Buffer(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace warpemu
