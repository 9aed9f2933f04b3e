// Setting bytes, in one to three dimensions.
#include "runtime/cudart/copy_descriptions.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {
namespace {

Status fill(DeviceAddress to, int value, std::size_t bytes, Order order) {
  if (bytes == 0) return Status::success;
  return order.call<cuMemsetD8_v2, cuMemsetD8_v2_ptds, cuMemsetD8Async>(to, static_cast<std::uint8_t>(value), bytes);
}

Status fill_rows(DeviceAddress to, std::size_t pitch, int value, std::size_t width, std::size_t height, Order order) {
  if (width == 0 || height == 0) return Status::success;
  return order.call<cuMemsetD2D8_v2, cuMemsetD2D8_v2_ptds, cuMemsetD2D8Async>(
      to, pitch, static_cast<std::uint8_t>(value), width, height);
}

Status fill_box(PitchedPointer to, int value, Extent extent, Order order) {
  const auto [width, height, depth] = extent;
  if (width == 0 || height == 0) return Status::success;
  require(depth <= 1 || height <= to.height);
  std::size_t rows = 0;
  require(!__builtin_mul_overflow(height, depth, &rows));
  if (height == to.height) return fill_rows(to.address, to.pitch, value, width, rows, order);
  for (std::size_t z = 0; z < depth; ++z) {
    check(fill_rows(to.address + z * to.height * to.pitch, to.pitch, value, width, height, order));
  }
  return Status::success;
}

}  // namespace

EXPORT_TRANSFER(cudaMemset, fill);
EXPORT_TRANSFER(cudaMemset2D, fill_rows);
EXPORT_TRANSFER(cudaMemset3D, fill_box);

}  // namespace warpemu::cudart
