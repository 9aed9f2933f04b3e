// Allocations, pools, and what can be asked about an address or a symbol.
#include "runtime/cuda/api/memory.hpp"

#include "runtime/cudart/copy_descriptions.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {
namespace {

/// Unlike the driver, the runtime grants a request for no bytes. It gives a null pointer then, and on failure.
template <auto Allocate>
struct Allocator;

template <class Pointer, class... Rest, Status (*Allocate)(Pointer*, std::size_t, Rest...) noexcept>
struct Allocator<Allocate> {
  static Status allocate(Pointer* pointer, std::size_t bytes, Rest... rest) {
    given(pointer) = {};
    return bytes == 0 ? Status::success : Allocate(pointer, bytes, rest...);
  }
};

Status allocate_rows(DeviceAddress* address, std::size_t* pitch, std::size_t row_bytes, std::size_t rows) {
  constexpr unsigned element_bytes = 4;
  given(address) = given(pitch) = 0;
  if (row_bytes == 0 || rows == 0) return Status::success;
  return cuMemAllocPitch_v2(address, pitch, row_bytes, rows, element_bytes);
}

Status allocate_box(PitchedPointer* box, Extent extent) {
  given(box) = {.width = extent.width, .height = extent.height};
  std::size_t rows = 0;
  require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), Status::out_of_memory);
  return allocate_rows(&box->address, &box->pitch, extent.width, rows);
}

Status free_in_stream(DeviceAddress address, StreamHandle stream) {
  return address ? cuMemFreeAsync(address, stream) : Status::success;
}

/// `cudaPointerAttributes`, without the unused end that it has in CUDA 13.
struct PointerDescription {
  enum class Type : int { unregistered = 0, host = 1, device = 2, managed = 3 };

  Type type;
  int device;
  DeviceAddress device_pointer;
  DeviceAddress host_pointer;
};

Status describe_pointer(PointerDescription* description, DeviceAddress address) {
  using enum PointerAttribute;
  using Type = PointerDescription::Type;
  constexpr int no_device = -2;
  constexpr std::array attributes = {memory_type, device, device_pointer, host_pointer, is_managed};
  PointerDescription found{};
  unsigned managed = 0;
  std::array<void*, 5> values = {&found.type, &found.device, &found.device_pointer, &found.host_pointer, &managed};
  check(cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address));
  if (managed) found.type = Type::managed;
  if (found.type == Type::unregistered) found = {.device = no_device, .host_pointer = address};
  given(description) = found;
  return Status::success;
}

Status get_symbol_address(DeviceAddress* address, const void* symbol) {
  given(address) = find_variable(symbol).address;
  return Status::success;
}

Status get_symbol_size(std::size_t* bytes, const void* symbol) {
  given(bytes) = find_variable(symbol).bytes;
  return Status::success;
}

}  // namespace

EXPORT(cudaMalloc, Allocator<cuMemAlloc_v2>::allocate);
EXPORT(cudaMallocManaged, Allocator<cuMemAllocManaged>::allocate);
EXPORT(cudaMallocPitch, allocate_rows);
EXPORT(cudaMalloc3D, allocate_box);
EXPORT(cudaFree, cuMemFree_v2);
EXPORT(cudaMemGetInfo, cuMemGetInfo_v2);

EXPORT(cudaMallocHost, Allocator<cuMemAllocHost_v2>::allocate);
EXPORT(cudaHostAlloc, Allocator<cuMemHostAlloc>::allocate);
EXPORT(cudaFreeHost, cuMemFreeHost);
EXPORT(cudaHostRegister, cuMemHostRegister_v2);
EXPORT(cudaHostUnregister, cuMemHostUnregister);
EXPORT(cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2);
EXPORT(cudaHostGetFlags, cuMemHostGetFlags);

EXPORT(cudaPointerGetAttributes, describe_pointer);
EXPORT(cudaGetSymbolAddress, get_symbol_address);
EXPORT(cudaGetSymbolSize, get_symbol_size);
EXPORT(cudaMemRangeGetAttribute, cuMemRangeGetAttribute);
EXPORT(cudaMemRangeGetAttributes, cuMemRangeGetAttributes);
EXPORT_STREAMED(cudaStreamAttachMemAsync, cuStreamAttachMemAsync);

EXPORT_STREAMED(cudaMallocAsync, Allocator<cuMemAllocAsync>::allocate);
EXPORT_STREAMED(cudaMallocFromPoolAsync, Allocator<cuMemAllocFromPoolAsync>::allocate);
EXPORT_STREAMED(cudaFreeAsync, free_in_stream);
EXPORT(cudaMemPoolCreate, cuMemPoolCreate);
EXPORT(cudaMemPoolDestroy, cuMemPoolDestroy);
EXPORT(cudaMemPoolTrimTo, cuMemPoolTrimTo);
EXPORT(cudaMemPoolGetAttribute, cuMemPoolGetAttribute);
EXPORT(cudaMemPoolSetAttribute, cuMemPoolSetAttribute);
EXPORT(cudaMemPoolGetAccess, cuMemPoolGetAccess);
EXPORT(cudaMemPoolSetAccess, cuMemPoolSetAccess);
EXPORT(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool);
EXPORT(cudaDeviceGetMemPool, cuDeviceGetMemPool);
EXPORT(cudaDeviceSetMemPool, cuDeviceSetMemPool);

}  // namespace warpemu::cudart
