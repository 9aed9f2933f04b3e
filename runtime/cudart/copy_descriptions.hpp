// The Runtime API's many ways to describe a copy, each as the driver's one.
#pragma once

#include "runtime/cuda/api/copies.hpp"
#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

/// `cudaMemcpyKind`.
enum class Direction : int { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

struct PitchedPointer {
  DeviceAddress address;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

/// The width is in elements where an array takes part, and otherwise in bytes.
struct Extent {
  std::size_t width;
  std::size_t height;
  std::size_t depth;
};

/// One side of a copy: an array or else linear memory. `x` has the unit of the copy's width.
struct Place {
  ArrayHandle array;
  std::size_t x;
  std::size_t y;
  std::size_t z;
  PitchedPointer memory;
};

/// `cudaMemcpy3DParms`.
struct BoxCopy {
  Place from;
  Place to;
  Extent extent;
  Direction direction;
};

[[nodiscard]] Copy3D for_driver(const BoxCopy& copy);
[[nodiscard]] BoxCopy for_runtime(const Copy3D& copy);

/// The same as `for_driver`, but every width and every `x` is in bytes.
[[nodiscard]] Copy3D copy_of_bytes(const BoxCopy& copy);

[[nodiscard]] Copy3D linear_copy(DeviceAddress to, DeviceAddress from, std::size_t bytes, Direction direction);

/// The address of `bytes` at `offset` in a variable. `with_host` is the direction of a copy that the host takes part
/// in.
[[nodiscard]] DeviceAddress part_of_symbol(const void* symbol, std::size_t bytes, std::size_t offset,
                                           Direction direction, Direction with_host);

[[nodiscard]] Copy3D copy_to_symbol(const void* symbol, DeviceAddress from, std::size_t bytes, std::size_t offset,
                                    Direction direction);
[[nodiscard]] Copy3D copy_from_symbol(DeviceAddress to, const void* symbol, std::size_t bytes, std::size_t offset,
                                      Direction direction);

}  // namespace warpemu::cudart
