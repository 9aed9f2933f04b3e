// Tensor maps, which describe a tensor to `cp.async.bulk.tensor`.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

#pragma GCC visibility push(default)
extern "C" {

Status cuTensorMapEncodeTiled(void* map, unsigned type, std::uint32_t rank, DeviceAddress address,
                              const std::uint64_t* sizes, const std::uint64_t* strides, const std::uint32_t* box,
                              const std::uint32_t* steps, unsigned interleave, unsigned swizzle, unsigned l2_promotion,
                              unsigned fill) noexcept;
Status cuTensorMapEncodeIm2col(void* map, unsigned type, std::uint32_t rank, DeviceAddress address,
                               const std::uint64_t* sizes, const std::uint64_t* strides, const int* lower_corner,
                               const int* upper_corner, std::uint32_t channels, std::uint32_t pixels,
                               const std::uint32_t* steps, unsigned interleave, unsigned swizzle, unsigned l2_promotion,
                               unsigned fill) noexcept;
Status cuTensorMapReplaceAddress(void* map, DeviceAddress address) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
