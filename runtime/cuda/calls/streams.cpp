// The calls that make streams, wait for them, and put host functions and memory operations in them.
#include <algorithm>

#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

Status operate(StreamHandle stream, MemoryOperation::Type type, DeviceAddress address, std::uint64_t value,
               unsigned flags) noexcept {
  const MemoryOperation operation{type, address, value, flags};
  return cuStreamBatchMemOp_v2(stream, 1, &operation, 0);
}

}  // namespace

Status cuStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int priority) noexcept {
  return with_context([&](Context& context) {
    require(stream != nullptr && flags <= stream_is_non_blocking);
    Stream& created = new_stream(context, flags);
    // Priorities are only hints, also on a GPU. Here all streams take turns alike.
    if (priority != 0) created.attributes.set(LaunchAttributeId::priority, {.number = priority}, Holder::stream);
    *stream = created.handle;
  });
}

Status cuStreamCreate(StreamHandle* stream, unsigned flags) noexcept {
  return cuStreamCreateWithPriority(stream, flags, 0);
}

Status cuStreamDestroy_v2(StreamHandle stream) noexcept {
  return with_driver([&] {
    auto& found = get<Stream>(stream);
    const Context& context = *found.context;
    destroy(found);
    context.require_usable();
  });
}

Status cuStreamGetPriority(StreamHandle stream, int* priority) noexcept {
  return with_stream(stream,
                     [&](Stream& found) { at(priority) = found.attributes.get(LaunchAttributeId::priority).number; });
}

Status cuStreamGetFlags(StreamHandle stream, unsigned* flags) noexcept {
  return with_uncaptured_stream(stream, [&](Stream& found) { at(flags) = found.flags; });
}

Status cuStreamGetId(StreamHandle stream, std::uint64_t* id) noexcept {
  return with_uncaptured_stream(stream, [&](Stream& found) { at(id) = found.id; });
}

Status cuStreamGetDevice(StreamHandle stream, int* device) noexcept {
  return with_uncaptured_stream(stream, [&](Stream& found) { at(device) = found.context->device; });
}

Status cuStreamGetCtx(StreamHandle stream, ContextHandle* context) noexcept {
  return cuStreamGetCtx_v2(stream, context, nullptr);
}

Status cuStreamGetCtx_v2(StreamHandle stream, ContextHandle* context, void** green_context) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(context != nullptr || green_context != nullptr);
    offer(context, found.context->handle);
    offer(green_context, nullptr);
  });
}

Status cuStreamGetAttribute(StreamHandle stream, LaunchAttributeId id, LaunchAttributeValue* value) noexcept {
  return with_stream(stream, [&](Stream& found) { at(value) = found.attributes.get(id, Holder::stream); });
}

Status cuStreamSetAttribute(StreamHandle stream, LaunchAttributeId id, const LaunchAttributeValue* value) noexcept {
  return with_stream(stream, [&](Stream& found) { found.attributes.set(id, at(value), Holder::stream); });
}

Status cuStreamCopyAttributes(StreamHandle to, StreamHandle from) noexcept {
  return with_stream(to, [&](Stream& found) {
    const Stream& source = stream_of(from);
    require(source.context == found.context);
    found.attributes = source.attributes;
  });
}

Status cuStreamQuery(StreamHandle stream) noexcept {
  return with_stream(stream, [](Stream& found) { found.context->query(found.work()); });
}

Status cuStreamSynchronize(StreamHandle stream) noexcept {
  return with_stream(stream, [](Stream& found) { found.context->wait(found.work()); });
}

Status cuStreamAddCallback(StreamHandle stream, StreamCallback callback, void* data, unsigned flags) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(callback != nullptr && flags == 0);
    found.put([&](Slot slot) {
      return submit_host_function(slot, [=](Status status) {
        const InHostFunction scope;
        callback(stream, status, data);
      });
    });
  });
}

Status cuLaunchHostFunc(StreamHandle stream, HostCallback function, void* data) noexcept {
  return with_stream(stream, [&](Stream& found) { found.enqueue(HostCall({function, data})); });
}

Status cuStreamBatchMemOp_v2(StreamHandle stream, unsigned count, const MemoryOperation* operations,
                             unsigned flags) noexcept {
  return with_stream(stream, [&](Stream& found) {
    found.enqueue(MemoryOperations({found.context->handle, count, operations, flags}));
  });
}

Status cuStreamWaitValue32_v2(StreamHandle stream, DeviceAddress address, std::uint32_t value,
                              unsigned flags) noexcept {
  return operate(stream, MemoryOperation::Type::wait_32, address, value, flags);
}

Status cuStreamWaitValue64_v2(StreamHandle stream, DeviceAddress address, std::uint64_t value,
                              unsigned flags) noexcept {
  return operate(stream, MemoryOperation::Type::wait_64, address, value, flags);
}

Status cuStreamWriteValue32_v2(StreamHandle stream, DeviceAddress address, std::uint32_t value,
                               unsigned flags) noexcept {
  return operate(stream, MemoryOperation::Type::write_32, address, value, flags);
}

Status cuStreamWriteValue64_v2(StreamHandle stream, DeviceAddress address, std::uint64_t value,
                               unsigned flags) noexcept {
  return operate(stream, MemoryOperation::Type::write_64, address, value, flags);
}

}  // namespace warpemu::cuda
