// Streams and events.
#pragma once

#include "runtime/cuda/api/launches.hpp"

namespace warpemu::cuda {

using StreamCallback = void (*)(StreamHandle stream, Status status, void* data);

inline constexpr unsigned stream_is_non_blocking = 1;
inline constexpr unsigned event_has_no_timing = 2;
/// A record or a wait with this flag is captured as a node of its own.
inline constexpr unsigned event_is_external = 1;

struct MemoryOperation {
  enum class Type : int { wait_32 = 1, write_32 = 2, flush = 3, wait_64 = 4, write_64 = 5, barrier = 6 };

  Type type;
  DeviceAddress address;
  std::uint64_t value;
  unsigned flags;
  std::array<std::uint64_t, 2> reserved;
};

#pragma GCC visibility push(default)
extern "C" {

Status cuStreamCreate(StreamHandle* stream, unsigned flags) noexcept;
Status cuStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int priority) noexcept;
Status cuStreamDestroy_v2(StreamHandle stream) noexcept;
Status cuStreamGetPriority(StreamHandle stream, int* priority) noexcept;
Status cuStreamGetFlags(StreamHandle stream, unsigned* flags) noexcept;
Status cuStreamGetId(StreamHandle stream, std::uint64_t* id) noexcept;
Status cuStreamGetDevice(StreamHandle stream, int* device) noexcept;
Status cuStreamGetCtx(StreamHandle stream, ContextHandle* context) noexcept;
Status cuStreamGetCtx_v2(StreamHandle stream, ContextHandle* context, void** green_context) noexcept;
Status cuStreamGetAttribute(StreamHandle stream, LaunchAttributeId id, LaunchAttributeValue* value) noexcept;
Status cuStreamSetAttribute(StreamHandle stream, LaunchAttributeId id, const LaunchAttributeValue* value) noexcept;
Status cuStreamCopyAttributes(StreamHandle to, StreamHandle from) noexcept;
Status cuStreamQuery(StreamHandle stream) noexcept;
Status cuStreamSynchronize(StreamHandle stream) noexcept;
Status cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) noexcept;
Status cuStreamAddCallback(StreamHandle stream, StreamCallback callback, void* data, unsigned flags) noexcept;
Status cuLaunchHostFunc(StreamHandle stream, HostCallback function, void* data) noexcept;

Status cuStreamWaitValue32_v2(StreamHandle stream, DeviceAddress address, std::uint32_t value, unsigned flags) noexcept;
Status cuStreamWaitValue64_v2(StreamHandle stream, DeviceAddress address, std::uint64_t value, unsigned flags) noexcept;
Status cuStreamWriteValue32_v2(StreamHandle stream, DeviceAddress address, std::uint32_t value,
                               unsigned flags) noexcept;
Status cuStreamWriteValue64_v2(StreamHandle stream, DeviceAddress address, std::uint64_t value,
                               unsigned flags) noexcept;
Status cuStreamBatchMemOp_v2(StreamHandle stream, unsigned count, const MemoryOperation* operations,
                             unsigned flags) noexcept;

Status cuEventCreate(EventHandle* event, unsigned flags) noexcept;
Status cuEventDestroy_v2(EventHandle event) noexcept;
Status cuEventRecord(EventHandle event, StreamHandle stream) noexcept;
Status cuEventRecordWithFlags(EventHandle event, StreamHandle stream, unsigned flags) noexcept;
Status cuEventQuery(EventHandle event) noexcept;
Status cuEventSynchronize(EventHandle event) noexcept;
Status cuEventElapsedTime_v2(float* milliseconds, EventHandle start, EventHandle end) noexcept;
Status cuCtxRecordEvent(ContextHandle context, EventHandle event) noexcept;
Status cuCtxWaitEvent(ContextHandle context, EventHandle event) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
