// The calls that allocate, copy and fill device memory.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

/// Fills and copies within the device pass through a host buffer of at most this size.
constexpr std::size_t chunk_bytes = std::size_t{1} << 18;

template <class Value>
Status fill(DeviceAddress to, Value value, std::size_t count) noexcept {
  return with_context([&](Context& context) {
    if (count == 0) return;
    require(to % sizeof(Value) == 0 && count <= std::numeric_limits<std::size_t>::max() / sizeof(Value));
    const std::size_t bytes = count * sizeof(Value);
    Place target = context.locate(to, bytes);
    const std::vector<Value> values(std::min(count, chunk_bytes / sizeof(Value)), value);
    for (std::size_t done = 0; done < bytes; done += chunk_bytes) {
      const auto chunk = std::as_bytes(std::span(values)).first(std::min(chunk_bytes, bytes - done));
      target.buffer.write(chunk, target.offset + done);
    }
  });
}

}  // namespace

Status cuMemAlloc_v2(DeviceAddress* address, std::size_t bytes) noexcept {
  return with_context([&](Context& context) {
    require(address != nullptr && bytes > 0);
    *address = context.allocate(bytes);
  });
}

Status cuMemFree_v2(DeviceAddress address) noexcept {
  return with_context([&](Context& context) {
    if (address == 0) return;
    context.device().synchronize();
    context.free(address);
  });
}

Status cuMemcpyHtoD_v2(DeviceAddress to, const void* from, std::size_t bytes) noexcept {
  return with_context([&](Context& context) {
    if (bytes == 0) return;
    require(from != nullptr);
    Place target = context.locate(to, bytes);
    target.buffer.write({static_cast<const std::byte*>(from), bytes}, target.offset);
  });
}

Status cuMemcpyDtoH_v2(void* to, DeviceAddress from, std::size_t bytes) noexcept {
  return with_context([&](Context& context) {
    if (bytes == 0) return;
    require(to != nullptr);
    const Place source = context.locate(from, bytes);
    source.buffer.read({static_cast<std::byte*>(to), bytes}, source.offset);
  });
}

Status cuMemcpyDtoD_v2(DeviceAddress to, DeviceAddress from, std::size_t bytes) noexcept {
  return with_context([&](Context& context) {
    if (bytes == 0) return;
    const Place source = context.locate(from, bytes);
    Place target = context.locate(to, bytes);
    std::vector<std::byte> staging(std::min(bytes, chunk_bytes));
    for (std::size_t done = 0; done < bytes; done += chunk_bytes) {
      const auto chunk = std::span(staging).first(std::min(chunk_bytes, bytes - done));
      source.buffer.read(chunk, source.offset + done);
      target.buffer.write(chunk, target.offset + done);
    }
  });
}

Status cuMemsetD8_v2(DeviceAddress to, std::uint8_t value, std::size_t count) noexcept {
  return fill(to, value, count);
}

Status cuMemsetD16_v2(DeviceAddress to, std::uint16_t value, std::size_t count) noexcept {
  return fill(to, value, count);
}

Status cuMemsetD32_v2(DeviceAddress to, std::uint32_t value, std::size_t count) noexcept {
  return fill(to, value, count);
}

}  // namespace warpemu::cuda
