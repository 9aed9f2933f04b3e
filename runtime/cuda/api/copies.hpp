// Copies and fills.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

/// The source or the destination of a `Copy2D`. `type` says which of the three places counts.
struct Side2D {
  std::size_t x_bytes;
  std::size_t y;
  MemoryType type;
  const void* host;
  DeviceAddress device;
  ArrayHandle array;
  std::size_t pitch;
};

struct Copy2D {
  Side2D from;
  Side2D to;
  std::size_t width_bytes;
  std::size_t height;
};

struct Side3D {
  std::size_t x_bytes;
  std::size_t y;
  std::size_t z;
  std::size_t level;
  MemoryType type;
  const void* host;
  DeviceAddress device;
  ArrayHandle array;
  /// Only for a copy between peers.
  ContextHandle context;
  std::size_t pitch;
  /// Rows from one layer to the next.
  std::size_t height;
};

/// Both `CUDA_MEMCPY3D` and `CUDA_MEMCPY3D_PEER`.
struct Copy3D {
  Side3D from;
  Side3D to;
  std::size_t width_bytes;
  std::size_t height;
  std::size_t depth;
};

struct Fill {
  DeviceAddress to;
  std::size_t pitch;
  std::uint32_t value;
  unsigned element_bytes;
  /// In elements.
  std::size_t width;
  std::size_t height;
};

#pragma GCC visibility push(default)
extern "C" {

Status cuMemcpy(DeviceAddress to, DeviceAddress from, std::size_t bytes) noexcept;
Status cuMemcpyAsync(DeviceAddress to, DeviceAddress from, std::size_t bytes, StreamHandle stream) noexcept;
Status cuMemcpyHtoD_v2(DeviceAddress to, const void* from, std::size_t bytes) noexcept;
Status cuMemcpyHtoDAsync_v2(DeviceAddress to, const void* from, std::size_t bytes, StreamHandle stream) noexcept;
Status cuMemcpyDtoH_v2(void* to, DeviceAddress from, std::size_t bytes) noexcept;
Status cuMemcpyDtoHAsync_v2(void* to, DeviceAddress from, std::size_t bytes, StreamHandle stream) noexcept;
Status cuMemcpyDtoD_v2(DeviceAddress to, DeviceAddress from, std::size_t bytes) noexcept;
Status cuMemcpyDtoDAsync_v2(DeviceAddress to, DeviceAddress from, std::size_t bytes, StreamHandle stream) noexcept;
Status cuMemcpyPeer(DeviceAddress to, ContextHandle to_context, DeviceAddress from, ContextHandle from_context,
                    std::size_t bytes) noexcept;
Status cuMemcpyPeerAsync(DeviceAddress to, ContextHandle to_context, DeviceAddress from, ContextHandle from_context,
                         std::size_t bytes, StreamHandle stream) noexcept;
Status cuMemcpy2D_v2(const Copy2D* copy) noexcept;
Status cuMemcpy2DUnaligned_v2(const Copy2D* copy) noexcept;
Status cuMemcpy2DAsync_v2(const Copy2D* copy, StreamHandle stream) noexcept;
Status cuMemcpy3D_v2(const Copy3D* copy) noexcept;
Status cuMemcpy3DAsync_v2(const Copy3D* copy, StreamHandle stream) noexcept;
Status cuMemcpy3DPeer(const Copy3D* copy) noexcept;
Status cuMemcpy3DPeerAsync(const Copy3D* copy, StreamHandle stream) noexcept;
Status cuMemcpyBatchAsync(const DeviceAddress* to, const DeviceAddress* from, const std::size_t* bytes,
                          std::size_t count, const void* hints, const std::size_t* hint_starts, std::size_t hint_count,
                          std::size_t* failed, StreamHandle stream) noexcept;
Status cuMemcpyBatchAsync_v2(const DeviceAddress* to, const DeviceAddress* from, const std::size_t* bytes,
                             std::size_t count, const void* hints, const std::size_t* hint_starts,
                             std::size_t hint_count, StreamHandle stream) noexcept;

Status cuMemsetD8_v2(DeviceAddress to, std::uint8_t value, std::size_t count) noexcept;
Status cuMemsetD8Async(DeviceAddress to, std::uint8_t value, std::size_t count, StreamHandle stream) noexcept;
Status cuMemsetD2D8_v2(DeviceAddress to, std::size_t pitch, std::uint8_t value, std::size_t width,
                       std::size_t height) noexcept;
Status cuMemsetD2D8Async(DeviceAddress to, std::size_t pitch, std::uint8_t value, std::size_t width, std::size_t height,
                         StreamHandle stream) noexcept;
Status cuMemsetD16_v2(DeviceAddress to, std::uint16_t value, std::size_t count) noexcept;
Status cuMemsetD16Async(DeviceAddress to, std::uint16_t value, std::size_t count, StreamHandle stream) noexcept;
Status cuMemsetD2D16_v2(DeviceAddress to, std::size_t pitch, std::uint16_t value, std::size_t width,
                        std::size_t height) noexcept;
Status cuMemsetD2D16Async(DeviceAddress to, std::size_t pitch, std::uint16_t value, std::size_t width,
                          std::size_t height, StreamHandle stream) noexcept;
Status cuMemsetD32_v2(DeviceAddress to, std::uint32_t value, std::size_t count) noexcept;
Status cuMemsetD32Async(DeviceAddress to, std::uint32_t value, std::size_t count, StreamHandle stream) noexcept;
Status cuMemsetD2D32_v2(DeviceAddress to, std::size_t pitch, std::uint32_t value, std::size_t width,
                        std::size_t height) noexcept;
Status cuMemsetD2D32Async(DeviceAddress to, std::size_t pitch, std::uint32_t value, std::size_t width,
                          std::size_t height, StreamHandle stream) noexcept;

// The same in the calling thread's own default stream.
decltype(cuMemcpy) cuMemcpy_ptds;
decltype(cuMemcpyHtoD_v2) cuMemcpyHtoD_v2_ptds;
decltype(cuMemcpyDtoH_v2) cuMemcpyDtoH_v2_ptds;
decltype(cuMemcpyDtoD_v2) cuMemcpyDtoD_v2_ptds;
decltype(cuMemcpyPeer) cuMemcpyPeer_ptds;
decltype(cuMemcpy2D_v2) cuMemcpy2D_v2_ptds;
decltype(cuMemcpy2DUnaligned_v2) cuMemcpy2DUnaligned_v2_ptds;
decltype(cuMemcpy3D_v2) cuMemcpy3D_v2_ptds;
decltype(cuMemcpy3DPeer) cuMemcpy3DPeer_ptds;
decltype(cuMemsetD8_v2) cuMemsetD8_v2_ptds;
decltype(cuMemsetD2D8_v2) cuMemsetD2D8_v2_ptds;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
