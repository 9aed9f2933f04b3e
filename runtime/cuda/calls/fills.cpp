// The calls that fill memory.
#include <optional>

#include "runtime/cuda/streams/stream.hpp"

namespace warpemu::cuda {
namespace {

/// `queue` is empty for the calls without `Async` in their names.
template <class Element>
Status fill(DeviceAddress to, std::size_t pitch, Element value, std::size_t width, std::size_t height,
            std::optional<StreamHandle> queue = {}) noexcept {
  return with_stream_for_work(queue.value_or(StreamHandle::implicit), [&](Stream& stream) {
    const CheckedFill checked({to, pitch, value, sizeof value, width, height});
    if (checked.span == 0) return;
    if (!queue) stream.refuse_if_captured();
    const Ticket ticket = stream.enqueue(checked);
    if (!queue && checked.residence == Residence::shared) stream.context->wait({&ticket, 1});
  });
}

}  // namespace

Status cuMemsetD8_v2(DeviceAddress to, std::uint8_t value, std::size_t count) noexcept {
  return fill(to, 0, value, count, 1);
}

Status cuMemsetD8Async(DeviceAddress to, std::uint8_t value, std::size_t count, StreamHandle stream) noexcept {
  return fill(to, 0, value, count, 1, stream);
}

Status cuMemsetD2D8_v2(DeviceAddress to, std::size_t pitch, std::uint8_t value, std::size_t width,
                       std::size_t height) noexcept {
  return fill(to, pitch, value, width, height);
}

Status cuMemsetD2D8Async(DeviceAddress to, std::size_t pitch, std::uint8_t value, std::size_t width, std::size_t height,
                         StreamHandle stream) noexcept {
  return fill(to, pitch, value, width, height, stream);
}

Status cuMemsetD16_v2(DeviceAddress to, std::uint16_t value, std::size_t count) noexcept {
  return fill(to, 0, value, count, 1);
}

Status cuMemsetD16Async(DeviceAddress to, std::uint16_t value, std::size_t count, StreamHandle stream) noexcept {
  return fill(to, 0, value, count, 1, stream);
}

Status cuMemsetD2D16_v2(DeviceAddress to, std::size_t pitch, std::uint16_t value, std::size_t width,
                        std::size_t height) noexcept {
  return fill(to, pitch, value, width, height);
}

Status cuMemsetD2D16Async(DeviceAddress to, std::size_t pitch, std::uint16_t value, std::size_t width,
                          std::size_t height, StreamHandle stream) noexcept {
  return fill(to, pitch, value, width, height, stream);
}

Status cuMemsetD32_v2(DeviceAddress to, std::uint32_t value, std::size_t count) noexcept {
  return fill(to, 0, value, count, 1);
}

Status cuMemsetD32Async(DeviceAddress to, std::uint32_t value, std::size_t count, StreamHandle stream) noexcept {
  return fill(to, 0, value, count, 1, stream);
}

Status cuMemsetD2D32_v2(DeviceAddress to, std::size_t pitch, std::uint32_t value, std::size_t width,
                        std::size_t height) noexcept {
  return fill(to, pitch, value, width, height);
}

Status cuMemsetD2D32Async(DeviceAddress to, std::size_t pitch, std::uint32_t value, std::size_t width,
                          std::size_t height, StreamHandle stream) noexcept {
  return fill(to, pitch, value, width, height, stream);
}

}  // namespace warpemu::cuda
