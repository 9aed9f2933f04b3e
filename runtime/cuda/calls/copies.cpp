// The calls that copy, and the rules for when they return.
#include <algorithm>
#include <optional>

#include "runtime/cuda/api/arrays.hpp"
#include "runtime/cuda/streams/stream.hpp"

namespace warpemu::cuda {
namespace {

/// None for the calls without `Async` in their names.
using Queue = std::optional<StreamHandle>;

/// A GPU's driver takes this much pageable memory along, and waits for the stream if there is more.
constexpr std::size_t most_staged_bytes = std::size_t{64} << 10;

bool host_must_wait(const Copy& copy, bool is_async) {
  const auto involves = [&](Residence residence) {
    return copy.from.residence == residence || copy.to.residence == residence;
  };
  if (copy.to.residence == Residence::pageable) return true;
  if (copy.from.residence == Residence::pageable)
    return !is_async || copy.to.residence != Residence::device || copy.from.span > most_staged_bytes;
  return !is_async && involves(Residence::shared);
}

Status copy_3d(const Copy3D* request, Queue queue) noexcept {
  return with_stream_for_work(queue.value_or(StreamHandle::implicit), [&](Stream& stream) {
    Copy copy(at(request));
    if (copy.is_empty()) return;
    if (!queue) stream.refuse_if_captured();
    const bool waits = !stream.capture && host_must_wait(copy, queue.has_value());
    if (!waits && !stream.capture && copy.from.residence == Residence::pageable) copy.stage_source();
    const Ticket ticket = stream.enqueue(std::move(copy));
    if (waits) stream.context->wait({&ticket, 1});
  });
}

Side3D on_host(const void* pointer) { return {.type = MemoryType::host, .host = pointer}; }
Side3D on_device(DeviceAddress address) { return {.type = MemoryType::device, .device = address}; }
Side3D anywhere(DeviceAddress address) { return {.type = MemoryType::unified, .device = address}; }

Side3D in_array(ArrayHandle array, std::size_t offset) {
  return {.x_bytes = offset, .type = MemoryType::array, .array = array};
}

Status copy_1d(const Side3D& to, const Side3D& from, std::size_t bytes, Queue queue = {}) noexcept {
  const Copy3D copy{from, to, bytes, 1, 1};
  return copy_3d(&copy, queue);
}

Status copy_2d(const Copy2D* request, Queue queue = {}) noexcept {
  if (request == nullptr) return Status::invalid_value;
  const auto widen = [](const Side2D& side) {
    return Side3D{.x_bytes = side.x_bytes,
                  .y = side.y,
                  .type = side.type,
                  .host = side.host,
                  .device = side.device,
                  .array = side.array,
                  .pitch = side.pitch};
  };
  const Copy3D copy{widen(request->from), widen(request->to), request->width_bytes, request->height, 1};
  return copy_3d(&copy, queue);
}

/// `CUmemcpyAttributes`. All but the first field are hints.
struct BatchAttributes {
  enum class Reading : int { in_stream_order = 1, during_the_call = 2, at_any_time = 3 };

  Reading reading;
  Location from;
  Location to;
  unsigned flags;
};

/// Each of the attributes holds for the copies from its entry in `starts` on.
void check_batch(std::span<const std::size_t> bytes, std::span<const BatchAttributes> attributes,
                 std::span<const std::size_t> starts) {
  using enum BatchAttributes::Reading;
  require(!bytes.empty() && std::ranges::count(bytes, 0) == 0);
  require(!starts.empty() && starts.front() == 0 && std::ranges::is_sorted(starts) && starts.back() < bytes.size());
  for (const BatchAttributes& each : attributes)
    require(each.reading >= in_stream_order && each.reading <= at_any_time);
}

}  // namespace

Status cuMemcpy(DeviceAddress to, DeviceAddress from, std::size_t bytes) noexcept {
  return copy_1d(anywhere(to), anywhere(from), bytes);
}

Status cuMemcpyAsync(DeviceAddress to, DeviceAddress from, std::size_t bytes, StreamHandle stream) noexcept {
  return copy_1d(anywhere(to), anywhere(from), bytes, stream);
}

Status cuMemcpyHtoD_v2(DeviceAddress to, const void* from, std::size_t bytes) noexcept {
  return copy_1d(on_device(to), on_host(from), bytes);
}

Status cuMemcpyHtoDAsync_v2(DeviceAddress to, const void* from, std::size_t bytes, StreamHandle stream) noexcept {
  return copy_1d(on_device(to), on_host(from), bytes, stream);
}

Status cuMemcpyDtoH_v2(void* to, DeviceAddress from, std::size_t bytes) noexcept {
  return copy_1d(on_host(to), on_device(from), bytes);
}

Status cuMemcpyDtoHAsync_v2(void* to, DeviceAddress from, std::size_t bytes, StreamHandle stream) noexcept {
  return copy_1d(on_host(to), on_device(from), bytes, stream);
}

Status cuMemcpyDtoD_v2(DeviceAddress to, DeviceAddress from, std::size_t bytes) noexcept {
  return copy_1d(on_device(to), on_device(from), bytes);
}

Status cuMemcpyDtoDAsync_v2(DeviceAddress to, DeviceAddress from, std::size_t bytes, StreamHandle stream) noexcept {
  return copy_1d(on_device(to), on_device(from), bytes, stream);
}

Status cuMemcpyHtoA_v2(ArrayHandle to, std::size_t offset, const void* from, std::size_t bytes) noexcept {
  return copy_1d(in_array(to, offset), on_host(from), bytes);
}

Status cuMemcpyHtoAAsync_v2(ArrayHandle to, std::size_t offset, const void* from, std::size_t bytes,
                            StreamHandle stream) noexcept {
  return copy_1d(in_array(to, offset), on_host(from), bytes, stream);
}

Status cuMemcpyAtoH_v2(void* to, ArrayHandle from, std::size_t offset, std::size_t bytes) noexcept {
  return copy_1d(on_host(to), in_array(from, offset), bytes);
}

Status cuMemcpyAtoHAsync_v2(void* to, ArrayHandle from, std::size_t offset, std::size_t bytes,
                            StreamHandle stream) noexcept {
  return copy_1d(on_host(to), in_array(from, offset), bytes, stream);
}

Status cuMemcpyDtoA_v2(ArrayHandle to, std::size_t offset, DeviceAddress from, std::size_t bytes) noexcept {
  return copy_1d(in_array(to, offset), on_device(from), bytes);
}

Status cuMemcpyAtoD_v2(DeviceAddress to, ArrayHandle from, std::size_t offset, std::size_t bytes) noexcept {
  return copy_1d(on_device(to), in_array(from, offset), bytes);
}

Status cuMemcpyAtoA_v2(ArrayHandle to, std::size_t to_offset, ArrayHandle from, std::size_t from_offset,
                       std::size_t bytes) noexcept {
  return copy_1d(in_array(to, to_offset), in_array(from, from_offset), bytes);
}

Status cuMemcpyPeer(DeviceAddress to, ContextHandle to_context, DeviceAddress from, ContextHandle from_context,
                    std::size_t bytes) noexcept {
  return with_driver([&] {
    // It is ordered with all work of both contexts, before and after.
    const std::array contexts{&context_of(to_context), &context_of(from_context)};
    for (Context* context : contexts) context->synchronize();
    check(cuMemcpyDtoD_v2(to, from, bytes));
    check(cuStreamSynchronize(StreamHandle::implicit));
  });
}

Status cuMemcpyPeerAsync(DeviceAddress to, ContextHandle /*to_context*/, DeviceAddress from,
                         ContextHandle /*from_context*/, std::size_t bytes, StreamHandle stream) noexcept {
  return cuMemcpyDtoDAsync_v2(to, from, bytes, stream);
}

Status cuMemcpy2D_v2(const Copy2D* copy) noexcept { return copy_2d(copy); }
Status cuMemcpy2DUnaligned_v2(const Copy2D* copy) noexcept { return copy_2d(copy); }
Status cuMemcpy2DAsync_v2(const Copy2D* copy, StreamHandle stream) noexcept { return copy_2d(copy, stream); }
Status cuMemcpy3D_v2(const Copy3D* copy) noexcept { return copy_3d(copy, {}); }
Status cuMemcpy3DAsync_v2(const Copy3D* copy, StreamHandle stream) noexcept { return copy_3d(copy, stream); }

Status cuMemcpy3DPeer(const Copy3D* copy) noexcept {
  return with_driver([&] {
    for (const Side3D& side : {at(copy).to, copy->from}) context_of(side.context).synchronize();
    check(cuMemcpy3D_v2(copy));
    check(cuStreamSynchronize(StreamHandle::implicit));
  });
}

Status cuMemcpy3DPeerAsync(const Copy3D* copy, StreamHandle stream) noexcept { return copy_3d(copy, stream); }

Status cuMemcpyBatchAsync(const DeviceAddress* to, const DeviceAddress* from, const std::size_t* bytes,
                          std::size_t count, const void* hints, const std::size_t* hint_starts, std::size_t hint_count,
                          std::size_t* failed, StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) {
    offer(failed, SIZE_MAX);
    require(to != nullptr && from != nullptr && !found.is_legacy());
    const auto attributes = at(static_cast<const BatchAttributes*>(hints), hint_count);
    check_batch(at(bytes, count), attributes, at(hint_starts, hint_count));
    for (std::size_t i = 0; i < count; ++i) {
      const Status status = cuMemcpyAsync(to[i], from[i], bytes[i], stream);
      if (status != Status::success) offer(failed, i);
      check(status);
    }
    // The program may change such a source as soon as the call returns.
    if (std::ranges::count(attributes, BatchAttributes::Reading::during_the_call, &BatchAttributes::reading) != 0)
      check(cuStreamSynchronize(stream));
  });
}

Status cuMemcpyBatchAsync_v2(const DeviceAddress* to, const DeviceAddress* from, const std::size_t* bytes,
                             std::size_t count, const void* hints, const std::size_t* hint_starts,
                             std::size_t hint_count, StreamHandle stream) noexcept {
  return cuMemcpyBatchAsync(to, from, bytes, count, hints, hint_starts, hint_count, nullptr, stream);
}

}  // namespace warpemu::cuda
