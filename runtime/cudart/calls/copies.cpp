// Copies in one to three dimensions, with symbols, between devices and in batches.
#include "runtime/cudart/calls/copies.hpp"

#include "runtime/cuda/api/streams.hpp"
#include "runtime/cudart/formats.hpp"

namespace warpemu::cudart {

/// `cudaMemcpy3DBatchOp`.
struct BatchedCopy {
  struct Operand {
    enum class Type : int { pointer = 1, array = 2 };

    Type type;
    /// The address or the array.
    std::uint64_t start;
    /// For a pointer, the elements in a row and the rows in a layer, or zero for no gaps. For an array, the corner.
    std::array<std::size_t, 3> layout;
  };

  enum class Reading : int { in_stream_order = 1, during_the_call = 2, at_any_time = 3 };

  Operand from;
  Operand to;
  Extent extent;
  Reading reading;
  unsigned hints;
};

namespace {

bool is_empty(const Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

Status run(const Copy3D& copy, Order order) {
  return order.call<cuMemcpy3D_v2, cuMemcpy3D_v2_ptds, cuMemcpy3DAsync_v2>(&copy);
}

Status copy(DeviceAddress to, DeviceAddress from, std::size_t bytes, Direction direction, Order order) {
  if (bytes == 0) return Status::success;
  switch (direction) {
    case Direction::host_to_device:
      return order.call<cuMemcpyHtoD_v2, cuMemcpyHtoD_v2_ptds, cuMemcpyHtoDAsync_v2>(
          to, reinterpret_cast<const void*>(from), bytes);
    case Direction::device_to_host:
      return order.call<cuMemcpyDtoH_v2, cuMemcpyDtoH_v2_ptds, cuMemcpyDtoHAsync_v2>(reinterpret_cast<void*>(to), from,
                                                                                     bytes);
    case Direction::device_to_device:
      return order.call<cuMemcpyDtoD_v2, cuMemcpyDtoD_v2_ptds, cuMemcpyDtoDAsync_v2>(to, from, bytes);
    case Direction::host_to_host:
    case Direction::inferred: return order.call<cuMemcpy, cuMemcpy_ptds, cuMemcpyAsync>(to, from, bytes);
  }
  return error::invalid_direction;
}

Status write_symbol(const void* symbol, DeviceAddress from, std::size_t bytes, std::size_t offset, Direction direction,
                    Order order) {
  if (bytes == 0) return Status::success;
  const DeviceAddress to = part_of_symbol(symbol, bytes, offset, direction, Direction::host_to_device);
  return copy(to, from, bytes, direction, order);
}

Status read_symbol(DeviceAddress to, const void* symbol, std::size_t bytes, std::size_t offset, Direction direction,
                   Order order) {
  if (bytes == 0) return Status::success;
  const DeviceAddress from = part_of_symbol(symbol, bytes, offset, direction, Direction::device_to_host);
  return copy(to, from, bytes, direction, order);
}

Status copy_rows(DeviceAddress to, std::size_t to_pitch, DeviceAddress from, std::size_t from_pitch, std::size_t width,
                 std::size_t height, Direction direction, Order order) {
  return copy_bytes({{.memory = {from, from_pitch}}, {.memory = {to, to_pitch}}, {width, height, 1}, direction}, order);
}

Status copy_box(const BoxCopy* box, Order order) {
  return is_empty(given(box).extent) ? Status::success : run(for_driver(*box), order);
}

Status copy_to_peer(DeviceAddress to, int to_device, DeviceAddress from, int from_device, std::size_t bytes,
                    Order order) {
  if (bytes == 0) return Status::success;
  return order.call<cuMemcpyPeer, cuMemcpyPeer_ptds, cuMemcpyPeerAsync>(to, primary_context(to_device), from,
                                                                        primary_context(from_device), bytes);
}

/// `cudaMemcpy3DPeerParms`.
struct PeerCopy {
  Place from;
  int from_device;
  Place to;
  int to_device;
  Extent extent;
};

Status copy_box_to_peer(const PeerCopy* box, Order order) {
  if (is_empty(given(box).extent)) return Status::success;
  Copy3D translated = for_driver({box->from, box->to, box->extent, Direction::device_to_device});
  translated.from.context = primary_context(box->from_device);
  translated.to.context = primary_context(box->to_device);
  return order.call<cuMemcpy3DPeer, cuMemcpy3DPeer_ptds, cuMemcpy3DPeerAsync>(&translated);
}

BoxCopy box_of(const BatchedCopy& batched) {
  using enum BatchedCopy::Operand::Type;
  const Extent& extent = batched.extent;
  std::size_t unit = 1;
  for (const auto& operand : {batched.from, batched.to}) {
    require(operand.type == pointer || operand.type == array);
    if (operand.type == array) unit = channels_of(ArrayHandle{operand.start}).bytes();
  }
  const auto place = [&](const BatchedCopy::Operand& operand) -> Place {
    const auto [x, y, z] = operand.layout;
    if (operand.type == array) return {ArrayHandle{operand.start}, x, y, z};
    return {
        .memory = {.address = operand.start, .pitch = (x ? x : extent.width) * unit, .height = y ? y : extent.height}};
  };
  return {place(batched.from), place(batched.to), extent, Direction::inferred};
}

}  // namespace

Status copy_bytes(const BoxCopy& copy, Order order) {
  return is_empty(copy.extent) ? Status::success : run(copy_of_bytes(copy), order);
}

Status copy_boxes(std::size_t count, const BatchedCopy* copies, std::size_t* failed, std::uint64_t flags,
                  StreamHandle stream) {
  using enum BatchedCopy::Reading;
  if (failed) *failed = SIZE_MAX;
  require(copies && count > 0 && flags == 0 && stream != StreamHandle::implicit && stream != StreamHandle::legacy);
  bool must_wait = false;
  for (std::size_t index = 0; index < count; ++index) {
    if (failed) *failed = index;
    const BatchedCopy& batched = copies[index];
    require(batched.reading >= in_stream_order && batched.reading <= at_any_time && !is_empty(batched.extent));
    check(run(for_driver(box_of(batched)), {stream}));
    must_wait |= batched.reading == during_the_call;
  }
  if (failed) *failed = SIZE_MAX;
  return must_wait ? cuStreamSynchronize(stream) : Status::success;
}

EXPORT_TRANSFER(cudaMemcpy, copy);
EXPORT_TRANSFER(cudaMemcpyToSymbol, write_symbol);
EXPORT_TRANSFER(cudaMemcpyFromSymbol, read_symbol);
EXPORT_TRANSFER(cudaMemcpy2D, copy_rows);
EXPORT_TRANSFER(cudaMemcpy3D, copy_box);
EXPORT_AS(cudaMemcpyPeer, copy_to_peer, blocking);
EXPORT(cudaMemcpyPeerAsync, copy_to_peer);
EXPORT_TRANSFER(cudaMemcpy3DPeer, copy_box_to_peer);

}  // namespace warpemu::cudart
