// The calls that make and free memory, arrays, textures and surfaces.
#include "runtime/cuda/api/memory.hpp"

#include "runtime/cuda/api/virtual_memory.hpp"
#include "runtime/recorder/recorder.hpp"

namespace warpemu::cuda {
namespace {

using recorder::Memory;
using recorder::note;
using recorder::noting;
using recorder::own_default;
using recorder::Recorder;

Status allocated(Status status, const DeviceAddress* address, std::size_t bytes, Memory memory = {}) {
  return noting(status, [&](Recorder& state) {
    memory.address = *address;
    memory.bytes = bytes;
    if (bytes != 0) state.memory.add(std::move(memory));
  });
}

/// What a captured allocation gives has no memory until its graph runs.
Status allocated_in(StreamHandle stream, Status status, const DeviceAddress* address, std::size_t bytes) {
  return recorder::is_capturing(stream) ? status : allocated(status, address, bytes);
}

Status pinned(Status status, void* const* pointer, std::size_t bytes) {
  DeviceAddress address = 0;
  if (status != Status::success || PASS_ON(cuMemHostGetDevicePointer_v2, &address, *pointer, 0U) != Status::success) {
    return status;
  }
  return allocated(status, &address, bytes,
                   {.kind = diff::Region::Kind::foreign, .host = static_cast<std::byte*>(*pointer)});
}

/// The recorder forgets memory first: once it is free, another thread may get its address.
template <class Free>
Status freeing(DeviceAddress address, std::size_t bytes, const Free& free) {
  std::vector<Memory> removed;
  note([&](Recorder& state) { removed = state.memory.remove(address, bytes); });
  const Status status = free();
  if (status == Status::success) return status;
  note([&](Recorder& state) {
    for (Memory& memory : removed) state.memory.add(std::move(memory));
  });
  return status;
}

DeviceAddress address_of_host(const void* pointer) {
  DeviceAddress address = 0;
  note([&](Recorder& state) { address = state.memory.address_of_host(pointer); });
  return address;
}

template <class Handle>
Status made_array(Status status, const Handle* handle, const ArrayDescription* description,
                  std::optional<unsigned> levels = {}) {
  return noting(status, [&](Recorder& state) {
    state.memory.add_array(static_cast<std::uintptr_t>(*handle), *description, levels);
  });
}

template <class Handle>
void forget_array(Handle handle) {
  note([&](Recorder& state) { state.memory.remove_array(static_cast<std::uintptr_t>(handle)); });
}

void forget_image(ImageHandle handle) {
  note([&](Recorder& state) { state.memory.remove_image(handle); });
}

}  // namespace

Status cuMemAlloc_v2(DeviceAddress* address, std::size_t bytes) noexcept {
  return allocated(PASS_ON(cuMemAlloc_v2, address, bytes), address, bytes);
}

Status cuMemAllocPitch_v2(DeviceAddress* address, std::size_t* pitch, std::size_t row_bytes, std::size_t rows,
                          unsigned element_bytes) noexcept {
  const Status status = PASS_ON(cuMemAllocPitch_v2, address, pitch, row_bytes, rows, element_bytes);
  return status == Status::success ? allocated(status, address, *pitch * rows) : status;
}

Status cuMemAllocManaged(DeviceAddress* address, std::size_t bytes, unsigned flags) noexcept {
  return allocated(PASS_ON(cuMemAllocManaged, address, bytes, flags), address, bytes, {.is_managed = true});
}

Status cuMemAllocAsync(DeviceAddress* address, std::size_t bytes, StreamHandle stream) noexcept {
  return allocated_in(stream, PASS_ON(cuMemAllocAsync, address, bytes, stream), address, bytes);
}

Status cuMemAllocFromPoolAsync(DeviceAddress* address, std::size_t bytes, PoolHandle pool,
                               StreamHandle stream) noexcept {
  return allocated_in(stream, PASS_ON(cuMemAllocFromPoolAsync, address, bytes, pool, stream), address, bytes);
}

Status cuMemMap(DeviceAddress address, std::size_t bytes, std::size_t offset, PhysicalHandle memory,
                std::uint64_t flags) noexcept {
  return allocated(PASS_ON(cuMemMap, address, bytes, offset, memory, flags), &address, bytes, {.is_mapped = true});
}

Status cuMemAllocHost_v2(void** pointer, std::size_t bytes) noexcept {
  return pinned(PASS_ON(cuMemAllocHost_v2, pointer, bytes), pointer, bytes);
}

Status cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned flags) noexcept {
  return pinned(PASS_ON(cuMemHostAlloc, pointer, bytes, flags), pointer, bytes);
}

Status cuMemHostRegister_v2(void* pointer, std::size_t bytes, unsigned flags) noexcept {
  return pinned(PASS_ON(cuMemHostRegister_v2, pointer, bytes, flags), &pointer, bytes);
}

Status cuMemFree_v2(DeviceAddress address) noexcept {
  return freeing(address, 1, [&] { return PASS_ON(cuMemFree_v2, address); });
}

Status cuMemFreeAsync(DeviceAddress address, StreamHandle stream) noexcept {
  return freeing(address, 1, [&] { return PASS_ON(cuMemFreeAsync, address, stream); });
}

Status cuMemUnmap(DeviceAddress address, std::size_t bytes) noexcept {
  return freeing(address, bytes, [&] { return PASS_ON(cuMemUnmap, address, bytes); });
}

Status cuMemFreeHost(void* pointer) noexcept {
  return freeing(address_of_host(pointer), 1, [&] { return PASS_ON(cuMemFreeHost, pointer); });
}

Status cuMemHostUnregister(void* pointer) noexcept {
  return freeing(address_of_host(pointer), 1, [&] { return PASS_ON(cuMemHostUnregister, pointer); });
}

Status cuArrayCreate_v2(ArrayHandle* array, const FlatArrayDescription* description) noexcept {
  const Status status = PASS_ON(cuArrayCreate_v2, array, description);
  if (status != Status::success) return status;
  const ArrayDescription whole{description->width,  description->height,   0,
                               description->format, description->channels, 0};
  return made_array(status, array, &whole);
}

Status cuArray3DCreate_v2(ArrayHandle* array, const ArrayDescription* description) noexcept {
  return made_array(PASS_ON(cuArray3DCreate_v2, array, description), array, description);
}

Status cuMipmappedArrayCreate(MipmapHandle* mipmap, const ArrayDescription* description, unsigned levels) noexcept {
  return made_array(PASS_ON(cuMipmappedArrayCreate, mipmap, description, levels), mipmap, description, levels);
}

Status cuArrayDestroy(ArrayHandle array) noexcept {
  forget_array(array);
  return PASS_ON(cuArrayDestroy, array);
}

Status cuMipmappedArrayDestroy(MipmapHandle mipmap) noexcept {
  forget_array(mipmap);
  return PASS_ON(cuMipmappedArrayDestroy, mipmap);
}

Status cuTexObjectCreate(ImageHandle* texture, const Resource* resource, const TextureDescription* description,
                         const ResourceView* view) noexcept {
  return noting(PASS_ON(cuTexObjectCreate, texture, resource, description, view),
                [&](Recorder& state) { state.memory.add_image(*texture, *resource, description, view); });
}

Status cuSurfObjectCreate(ImageHandle* surface, const Resource* resource) noexcept {
  return noting(PASS_ON(cuSurfObjectCreate, surface, resource),
                [&](Recorder& state) { state.memory.add_image(*surface, *resource, nullptr, nullptr); });
}

Status cuTexObjectDestroy(ImageHandle texture) noexcept {
  forget_image(texture);
  return PASS_ON(cuTexObjectDestroy, texture);
}

Status cuSurfObjectDestroy(ImageHandle surface) noexcept {
  forget_image(surface);
  return PASS_ON(cuSurfObjectDestroy, surface);
}

VARIANT cuMemAllocAsync_ptsz(DeviceAddress* address, std::size_t bytes, StreamHandle stream) noexcept {
  return cuMemAllocAsync(address, bytes, own_default(stream));
}

VARIANT cuMemAllocFromPoolAsync_ptsz(DeviceAddress* address, std::size_t bytes, PoolHandle pool,
                                     StreamHandle stream) noexcept {
  return cuMemAllocFromPoolAsync(address, bytes, pool, own_default(stream));
}

VARIANT cuMemFreeAsync_ptsz(DeviceAddress address, StreamHandle stream) noexcept {
  return cuMemFreeAsync(address, own_default(stream));
}

}  // namespace warpemu::cuda
