// The allocations that a program has made, with what CUDA remembers of each.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "runtime/cuda/api/memory.hpp"
#include "runtime/cuda/context.hpp"

namespace warpemu::cuda {

struct Pool;

/// In place of a device's number.
inline constexpr int host_id = -1;
inline constexpr int no_device = -2;

/// What a program has said about some managed memory. It changes no result.
struct Hints {
  bool is_read_mostly = false;
  Location preferred{};
  Location last_prefetch{};
  /// Devices, and `host_id`.
  std::set<int> accessed_by;
};

/// By the offset from which they hold.
using HintMap = std::map<std::size_t, Hints>;

struct Region {
  enum class Kind : std::uint8_t { device, managed, pinned, registered, pooled, graph, mapped };

  /// Also memory from a pool of managed memory.
  [[nodiscard]] bool is_managed() const;

  Kind kind = Kind::device;
  DeviceAddress address = 0;
  std::size_t bytes = 0;
  bool is_on_device = true;
  int device = 0;
  /// None for what outlives every context.
  ContextHandle context{};
  /// Those that it was made with.
  unsigned flags = 0;
  std::uint64_t id = 0;
  bool has_synchronous_copies = false;
  std::shared_ptr<Pool> pool;
  HintMap hints;
};

/// Gives memory to a region that is otherwise filled in. The memory is released with the last pointer to the region,
/// which any thread may drop. `call` names it in reports.
[[nodiscard]] std::shared_ptr<Region> back(Region region, std::string_view call);

// The program has a region from when it is admitted until it is withdrawn, even if work in streams needs it for longer.
Region& admit(std::shared_ptr<Region> region);
[[nodiscard]] std::shared_ptr<Region> withdraw(const Region& region);
void release_regions_of(ContextHandle context);

/// The region that holds the address, or null.
[[nodiscard]] Region* region_at(DeviceAddress address);
/// The same, but also for variables and other memory that has no region of its own.
[[nodiscard]] std::optional<Region> describe(DeviceAddress address);

/// Those of managed variables, which have no regions, by their addresses.
[[nodiscard]] std::map<DeviceAddress, HintMap>& variable_hints();

// In these two, `host_id` is the account of pinned and managed memory.
[[nodiscard]] std::size_t& bytes_in_use(int device);
void require_room(int device, std::size_t bytes);

/// Whether virtual memory management has set the address aside.
[[nodiscard]] bool is_reserved(DeviceAddress address);

/// Where a copy finds its bytes.
enum class Residence : std::uint8_t {
  pageable,  ///< The program's own memory, unknown to the device.
  shared,    ///< Pinned, registered or managed.
  device,
};

/// Refuses a range that starts in an allocation but does not end there, or where the host can have nothing.
[[nodiscard]] Residence residence_of(DeviceAddress address, std::size_t bytes);

/// For running work. Throws a `Fault` if the memory has been freed.
[[nodiscard]] std::byte* host_address(DeviceAddress address, std::size_t bytes, Residence residence);

[[nodiscard]] inline DeviceAddress address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
[[nodiscard]] inline std::byte* pointer_to(DeviceAddress address) { return std::bit_cast<std::byte*>(address); }

/// Refuses a location that is none, and gives the device's number or `host_id`.
[[nodiscard]] int device_at(Location location);
/// For the calls in which an absent device is `invalid_value`, not `invalid_device`.
[[nodiscard]] Location valid(Location location);

}  // namespace warpemu::cuda
