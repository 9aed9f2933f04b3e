#include "runtime/cudart/copy_descriptions.hpp"

#include <utility>

#include "runtime/cudart/formats.hpp"
#include "runtime/cudart/registry.hpp"

namespace warpemu::cudart {
namespace {

/// Of the source and of the destination.
std::pair<MemoryType, MemoryType> memory_types(Direction direction) {
  using enum MemoryType;
  switch (direction) {
    case Direction::host_to_host: return {host, host};
    case Direction::host_to_device: return {host, device};
    case Direction::device_to_host: return {device, host};
    case Direction::device_to_device: return {device, device};
    case Direction::inferred: return {unified, unified};
  }
  fail(error::invalid_direction);
}

Direction direction_between(MemoryType from, MemoryType to) {
  using enum Direction;
  if (from == MemoryType::unified || to == MemoryType::unified) return inferred;
  if (from == MemoryType::host) return to == MemoryType::host ? host_to_host : host_to_device;
  return to == MemoryType::host ? device_to_host : device_to_device;
}

Side3D side_of(const Place& place, MemoryType type, const Extent& extent) {
  const PitchedPointer& memory = place.memory;
  require((place.array == ArrayHandle::none) != (memory.address == 0));
  Side3D side = {.x_bytes = place.x, .y = place.y, .z = place.z, .type = type};
  if (place.array != ArrayHandle::none) {
    require(type != MemoryType::host, error::invalid_direction);
    side.type = MemoryType::array;
    side.array = place.array;
    return side;
  }
  const bool has_layers = extent.depth > 1 || place.z > 0;
  const bool has_rows = has_layers || extent.height > 1 || place.y > 0;
  require(!has_rows || extent.width <= memory.pitch, error::invalid_pitch);
  require(!has_layers || extent.height <= memory.height, error::invalid_pitch);
  require(memory.pitch == 0 || extent.width <= memory.pitch);
  side.pitch = memory.pitch != 0 ? memory.pitch : place.x + extent.width;
  side.height = has_layers ? memory.height : place.y + extent.height;
  if (type == MemoryType::host) {
    side.host = reinterpret_cast<const void*>(memory.address);
  } else {
    side.device = memory.address;
  }
  return side;
}

Place place_of(const Side3D& side) {
  Place place = {.x = side.x_bytes, .y = side.y, .z = side.z};
  if (side.type == MemoryType::array) {
    place.array = side.array;
  } else {
    const auto address = side.type == MemoryType::host ? reinterpret_cast<DeviceAddress>(side.host) : side.device;
    place.memory = {.address = address, .pitch = side.pitch, .height = side.height};
  }
  return place;
}

/// The bytes in a unit of the copy's width and of each `x`: an element, where an array takes part. The reference says
/// that an `x` in linear memory is always in bytes, but a copy to an array on an H200 counted it in elements too.
std::size_t unit_of(const BoxCopy& copy) {
  const auto bytes = [](const Place& place) {
    return place.array == ArrayHandle::none ? 0 : channels_of(place.array).bytes();
  };
  const std::size_t from = bytes(copy.from);
  const std::size_t to = bytes(copy.to);
  require(from == 0 || to == 0 || from == to);
  return from != 0 ? from : to != 0 ? to : 1;
}

BoxCopy with_each_width(BoxCopy copy, auto convert) {
  const std::size_t unit = unit_of(copy);
  for (std::size_t* const width : {&copy.extent.width, &copy.from.x, &copy.to.x}) convert(*width, unit);
  return copy;
}

}  // namespace

Copy3D copy_of_bytes(const BoxCopy& copy) {
  const auto [from, to] = memory_types(copy.direction);
  const Extent& extent = copy.extent;
  return {side_of(copy.from, from, extent), side_of(copy.to, to, extent), extent.width, extent.height, extent.depth};
}

Copy3D for_driver(const BoxCopy& copy) {
  return copy_of_bytes(with_each_width(
      copy, [](std::size_t& width, std::size_t unit) { require(!__builtin_mul_overflow(width, unit, &width)); }));
}

BoxCopy for_runtime(const Copy3D& copy) {
  const BoxCopy in_bytes = {place_of(copy.from),
                            place_of(copy.to),
                            {copy.width_bytes, copy.height, copy.depth},
                            direction_between(copy.from.type, copy.to.type)};
  return with_each_width(in_bytes, [](std::size_t& width, std::size_t unit) { width /= unit; });
}

Copy3D linear_copy(DeviceAddress to, DeviceAddress from, std::size_t bytes, Direction direction) {
  return copy_of_bytes({{.memory = {from}}, {.memory = {to}}, {bytes, 1, 1}, direction});
}

DeviceAddress part_of_symbol(const void* symbol, std::size_t bytes, std::size_t offset, Direction direction,
                             Direction with_host) {
  const Variable variable = find_variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  require(direction == with_host || direction == Direction::device_to_device || direction == Direction::inferred,
          error::invalid_direction);
  return variable.address + offset;
}

Copy3D copy_to_symbol(const void* symbol, DeviceAddress from, std::size_t bytes, std::size_t offset,
                      Direction direction) {
  const DeviceAddress to = part_of_symbol(symbol, bytes, offset, direction, Direction::host_to_device);
  return linear_copy(to, from, bytes, direction);
}

Copy3D copy_from_symbol(DeviceAddress to, const void* symbol, std::size_t bytes, std::size_t offset,
                        Direction direction) {
  const DeviceAddress from = part_of_symbol(symbol, bytes, offset, direction, Direction::device_to_host);
  return linear_copy(to, from, bytes, direction);
}

}  // namespace warpemu::cudart
