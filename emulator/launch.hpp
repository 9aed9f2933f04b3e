// From what a host or a kernel asks for to a grid that can run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emulator/loaded_module.hpp"

namespace warpemu::emulator {

struct Shape {
  isa::Extent grid{1, 1, 1};
  isa::Extent block{1, 1, 1};
  /// In blocks. Without one, the kernel's `.reqnctapercluster` applies.
  std::optional<isa::Extent> cluster;
  std::uint64_t dynamic_shared_bytes = 0;
  /// All its blocks must be resident at once, and it gets the workspace of a grid-wide barrier.
  bool is_cooperative = false;
};

/// That of the allocation behind a cooperative grid's barrier.
inline constexpr const char* grid_barrier_name = "grid barrier";

struct LaunchRequest {
  std::shared_ptr<LoadedModule> module;
  /// The index of a defined entry among the module's functions.
  std::uint32_t kernel = 0;
  Shape shape;
  /// Packed as `Executable::parameters` says.
  std::vector<std::byte> arguments;
  unsigned device = 0;
};

struct Misfit {
  enum class Kind : std::uint8_t { grid, block, shared_memory, cluster, too_large_to_cooperate };

  Kind kind;
  std::string message;
};

/// Why the device cannot run the kernel in this shape, if it cannot.
[[nodiscard]] std::optional<Misfit> find_misfit(const Executable& executable, const Shape& shape,
                                                const isa::DeviceProfile& device);

[[nodiscard]] std::uint32_t static_shared_bytes(const Executable& executable);

/// How many such blocks one multiprocessor holds. Registers do not count, since ours are only an estimate.
[[nodiscard]] std::uint32_t blocks_per_multiprocessor(const Executable& executable, const Shape& shape,
                                                      const isa::DeviceProfile& device);

}  // namespace warpemu::emulator
