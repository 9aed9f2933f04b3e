// Copies and fills of up to three dimensions.
#pragma once

#include <cstddef>

#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/queue.hpp"

namespace warpemu::cuda {

/// Where an array keeps its elements.
struct Layout {
  DeviceAddress address = 0;
  std::size_t row_bytes = 0;
  std::size_t pitch = 0;
  /// Of each layer. This and `layers` are at least 1.
  std::size_t rows = 1;
  std::size_t layers = 1;
};

[[nodiscard]] Layout layout_of(ArrayHandle array);

/// A copy that has been checked.
struct Copy {
  struct Side {
    DeviceAddress start = 0;
    std::size_t pitch = 0;
    std::size_t layer_pitch = 0;
    /// From its first byte to its last.
    std::size_t span = 0;
    Residence residence = Residence::device;
  };

  explicit Copy(const Copy3D& request);

  [[nodiscard]] bool is_empty() const { return given.width_bytes == 0 || given.height == 0 || given.depth == 0; }
  /// Reads a pageable source now, so that the program may change it before the copy runs.
  void stage_source();

  Copy3D given;
  Side from;
  Side to;
  std::shared_ptr<const std::vector<std::byte>> staged;
};

/// A fill that has been checked.
struct CheckedFill {
  explicit CheckedFill(const Fill& request);

  Fill given;
  std::size_t span = 0;
  Residence residence = Residence::device;
};

Ticket submit(Copy copy, Slot slot);
Ticket submit(const CheckedFill& fill, Slot slot);

}  // namespace warpemu::cuda
