// Arrays, and the copies that are made for them. In these, offsets and widths are in bytes.
#include <algorithm>

#include "runtime/cudart/calls/copies.hpp"
#include "runtime/cudart/formats.hpp"

namespace warpemu::cudart {
namespace {

ArrayDescription description_of(const Channels* channels, Extent extent, unsigned flags) {
  const Format format = format_of(given(channels));
  return {extent.width, extent.height, extent.depth, format.type, format.channels, flags};
}

Status allocate_3d(ArrayHandle* array, const Channels* channels, Extent extent, unsigned flags) {
  given(array) = {};
  const ArrayDescription description = description_of(channels, extent, flags);
  return cuArray3DCreate_v2(array, &description);
}

Status allocate(ArrayHandle* array, const Channels* channels, std::size_t width, std::size_t height, unsigned flags) {
  return allocate_3d(array, channels, {width, height, 0}, flags);
}

Status allocate_mipmap(MipmapHandle* mipmap, const Channels* channels, Extent extent, unsigned levels, unsigned flags) {
  given(mipmap) = {};
  const ArrayDescription description = description_of(channels, extent, flags);
  return cuMipmappedArrayCreate(mipmap, &description, levels);
}

Status free_array(ArrayHandle array) { return array == ArrayHandle::none ? Status::success : cuArrayDestroy(array); }

Status free_mipmap(MipmapHandle mipmap) {
  return mipmap == MipmapHandle::none ? Status::success : cuMipmappedArrayDestroy(mipmap);
}

Status get_info(Channels* channels, Extent* extent, unsigned* flags, ArrayHandle array) {
  const ArrayDescription description = describe(array);
  if (channels) *channels = channels_of(array);
  if (extent) *extent = {description.width, description.height, description.depth};
  if (flags) *flags = description.flags;
  return Status::success;
}

Status get_channels(Channels* channels, ArrayHandle array) {
  return get_info(&given(channels), nullptr, nullptr, array);
}

Status write_rows(ArrayHandle to, std::size_t x, std::size_t y, DeviceAddress from, std::size_t pitch,
                  std::size_t width, std::size_t height, Direction direction, Order order) {
  return copy_bytes({{.memory = {from, pitch}}, {to, x, y}, {width, height, 1}, direction}, order);
}

Status read_rows(DeviceAddress to, std::size_t pitch, ArrayHandle from, std::size_t x, std::size_t y, std::size_t width,
                 std::size_t height, Direction direction, Order order) {
  return copy_bytes({{from, x, y}, {.memory = {to, pitch}}, {width, height, 1}, direction}, order);
}

Status copy_rows(ArrayHandle to, std::size_t to_x, std::size_t to_y, ArrayHandle from, std::size_t from_x,
                 std::size_t from_y, std::size_t width, std::size_t height, Direction direction, Order order) {
  return copy_bytes({{from, from_x, from_y}, {to, to_x, to_y}, {width, height, 1}, direction}, order);
}

/// Moves along a run of bytes, which in an array goes on from the end of one row to the start of the next.
class Cursor {
 public:
  Cursor(const Place& start, std::size_t bytes) : place_(start) {
    if (start.array == ArrayHandle::none) return;
    const ArrayDescription description = describe(start.array);
    const std::size_t rows = std::max<std::size_t>(description.height, 1);
    row_bytes_ = description.width * channels_of(start.array).bytes();
    require(start.x < row_bytes_ && start.y < rows && bytes <= (rows - start.y) * row_bytes_ - start.x);
  }

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] std::size_t left_in_row() const { return row_bytes_ - place_.x; }

  void advance(std::size_t bytes) {
    place_.y += (place_.x + bytes) / row_bytes_;
    place_.x = (place_.x + bytes) % row_bytes_;
  }

 private:
  Place place_;
  std::size_t row_bytes_ = SIZE_MAX;
};

Status copy_run(const Place& source, const Place& destination, std::size_t bytes, Direction direction, Order order) {
  if (bytes == 0) return Status::success;
  for (Cursor from(source, bytes), to(destination, bytes); bytes > 0;) {
    const std::size_t piece = std::min({bytes, from.left_in_row(), to.left_in_row()});
    check(copy_bytes({from.place(), to.place(), {piece, 1, 1}, direction}, order));
    from.advance(piece);
    to.advance(piece);
    bytes -= piece;
  }
  return Status::success;
}

Status write_run(ArrayHandle to, std::size_t x, std::size_t y, DeviceAddress from, std::size_t bytes,
                 Direction direction, Order order) {
  return copy_run({.memory = {from}}, {to, x, y}, bytes, direction, order);
}

Status read_run(DeviceAddress to, ArrayHandle from, std::size_t x, std::size_t y, std::size_t bytes,
                Direction direction, Order order) {
  return copy_run({from, x, y}, {.memory = {to}}, bytes, direction, order);
}

Status copy_run_between(ArrayHandle to, std::size_t to_x, std::size_t to_y, ArrayHandle from, std::size_t from_x,
                        std::size_t from_y, std::size_t bytes, Direction direction, Order order) {
  return copy_run({from, from_x, from_y}, {to, to_x, to_y}, bytes, direction, order);
}

}  // namespace

EXPORTED Channels cudaCreateChannelDesc(int x, int y, int z, int w, Channels::Kind kind) noexcept {
  return {{x, y, z, w}, kind};
}

EXPORT(cudaMallocArray, allocate);
EXPORT(cudaMalloc3DArray, allocate_3d);
EXPORT(cudaFreeArray, free_array);
EXPORT(cudaArrayGetInfo, get_info);
EXPORT(cudaGetChannelDesc, get_channels);
EXPORT(cudaMallocMipmappedArray, allocate_mipmap);
EXPORT(cudaGetMipmappedArrayLevel, cuMipmappedArrayGetLevel);
EXPORT(cudaFreeMipmappedArray, free_mipmap);

EXPORT_TRANSFER(cudaMemcpy2DToArray, write_rows);
EXPORT_TRANSFER(cudaMemcpy2DFromArray, read_rows);
EXPORT_BLOCKING(cudaMemcpy2DArrayToArray, copy_rows);
EXPORT_TRANSFER(cudaMemcpyToArray, write_run);
EXPORT_TRANSFER(cudaMemcpyFromArray, read_run);
EXPORT_BLOCKING(cudaMemcpyArrayToArray, copy_run_between);

}  // namespace warpemu::cudart
