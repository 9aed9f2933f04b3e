// Where a kernel puts the arguments of a child that it is about to launch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emulator/memory/global_memory.hpp"
#include "isa/module.hpp"

namespace warpemu::emulator {

/// Buffers are cut from large allocations and used again, since an allocation each would cost more than the launch.
class ParameterBuffers {
 public:
  /// That of the allocations which hold them.
  static constexpr const char* allocation_name = "parameter buffers";
  static constexpr std::uint32_t most_bytes = 4096;

  /// What the newer calls say about the launch when they ask for its buffer.
  struct Purpose {
    std::uint64_t kernel_address = 0;
    isa::Extent grid{};
    isa::Extent block{};
    std::uint32_t shared_bytes = 0;
  };

  struct Buffer {
    std::byte* host = nullptr;
    std::uint32_t bytes = 0;
    /// The id of the grid that holds it, or zero.
    std::uint64_t owner = 0;
    Purpose purpose;
  };

  explicit ParameterBuffers(GlobalMemory& memory) : memory_(memory) {}

  /// Null when more are held than a device has threads. Throws `std::bad_alloc`.
  [[nodiscard]] std::uint64_t take(std::uint32_t bytes, std::uint64_t owner, const Purpose& purpose);
  /// Empty unless `owner` holds a buffer there.
  [[nodiscard]] std::optional<Buffer> find(std::uint64_t address, std::uint64_t owner) const;
  void release(std::uint64_t address);
  void release_all_of(std::uint64_t owner);

 private:
  static constexpr std::uint32_t alignment = 64;

  void release(std::uint64_t address, Buffer& buffer);

  GlobalMemory& memory_;
  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, Buffer> buffers_;
  /// By size.
  std::array<std::vector<std::uint64_t>, most_bytes / alignment + 1> vacant_;
  const Allocation* chunk_ = nullptr;
  std::uint64_t chunk_used_ = 0;
};

}  // namespace warpemu::emulator
