// The contents of some memory at the session's moment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

namespace warpemu::debugger {

class Journal;

/// It has pages only where something has been written. The rest is the machine's own memory, which is the same at
/// every moment there, or else zero.
class MemoryImage {
 public:
  MemoryImage() = default;
  explicit MemoryImage(std::span<const std::byte> machine) : machine_(machine) {}

  /// Comes before the machine writes there.
  void preserve(std::uint64_t offset, std::uint64_t bytes);
  /// Comes before the machine's memory goes.
  void preserve_all();
  /// Takes over what the machine has written.
  void update(std::uint64_t offset, std::span<const std::byte> fresh, Journal& journal);
  void update_all(Journal& journal);

  void read(std::uint64_t offset, std::span<std::byte> into) const;
  [[nodiscard]] std::size_t bytes_used() const { return pages_.size() * page_bytes; }

 private:
  static constexpr std::size_t page_bytes = 512;
  using Page = std::array<std::byte, page_bytes>;

  [[nodiscard]] std::span<const std::byte> machine_page(std::uint64_t number) const;

  std::span<const std::byte> machine_;
  std::unordered_map<std::uint64_t, Page> pages_;
};

}  // namespace warpemu::debugger
