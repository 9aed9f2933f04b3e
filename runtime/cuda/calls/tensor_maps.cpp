// The limits are those recorded from driver 580, which differ from its manual in places.
#include "runtime/cuda/api/tensor_maps.hpp"

#include <cstring>

#include "isa/tensor_map.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

using isa::TensorMap;
using enum TensorMap::Element;

/// By `CUtensorMapDataType`, whose order is not PTX's.
constexpr std::array elements = {u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16, f32_ftz, tf32, tf32_ftz};

constexpr unsigned first_architecture = 90;
constexpr unsigned chunk_bytes = 16;
constexpr unsigned wide_interleave = 2;
constexpr unsigned address_bits = 57;
constexpr unsigned stride_bits = 40;

/// What both kinds of map have.
struct Tensor {
  unsigned type;
  std::uint32_t rank;
  DeviceAddress address;
  const std::uint64_t* sizes;
  const std::uint64_t* strides;
  const std::uint32_t* steps;
  unsigned interleave;
  unsigned swizzle;
  unsigned l2_promotion;
  unsigned fill;
};

void require_room(const void* map) {
  require(driver().profile().architecture >= first_architecture, Status::not_supported);
  require(map != nullptr && reinterpret_cast<std::uintptr_t>(map) % TensorMap::alignment == 0);
}

/// A value is in range exactly when its field can hold it.
void put(TensorMap& map, TensorMap::Field field, std::uint64_t value) {
  map.set(field, value);
  require(map.get(field) == value);
}

void put_corner(TensorMap& map, TensorMap::Field field, int value) {
  map.set(field, static_cast<std::uint64_t>(value));
  require(map.get_signed(field) == value);
}

TensorMap describe(const Tensor& tensor, std::uint32_t row_elements) {
  require(tensor.type < elements.size() && tensor.interleave <= wide_interleave);
  require(tensor.rank >= (tensor.interleave != 0 ? 3 : 1) && tensor.rank <= TensorMap::max_rank);
  require(tensor.sizes != nullptr && tensor.steps != nullptr && (tensor.strides != nullptr || tensor.rank == 1));
  const unsigned alignment = tensor.interleave == wide_interleave ? 2 * chunk_bytes : chunk_bytes;
  require(tensor.address % alignment == 0 && tensor.address >> address_bits == 0);

  TensorMap map;
  map.set_address(tensor.address);
  map.set_element(elements[tensor.type]);
  put(map, TensorMap::rank, tensor.rank);
  put(map, TensorMap::interleave, tensor.interleave);
  put(map, TensorMap::swizzle, tensor.swizzle);
  put(map, TensorMap::l2_promotion, tensor.l2_promotion);
  put(map, TensorMap::fills_with_nan, tensor.fill);
  put(map, TensorMap::box(0), row_elements);
  put(map, TensorMap::swizzle_period, tensor.swizzle != 0 ? 128U << tensor.swizzle : chunk_bytes);
  require(tensor.fill == 0 || isa::is_float(map.type()));
  for (unsigned dimension = 0; dimension < tensor.rank; ++dimension) {
    put(map, TensorMap::size(dimension), tensor.sizes[dimension]);
    put(map, TensorMap::step(dimension), tensor.steps[dimension]);
  }
  for (unsigned index = 0; index + 1 < tensor.rank; ++index) {
    require(tensor.strides[index] % alignment == 0 && tensor.strides[index] >> stride_bits == 0);
    map.set_stride(index, tensor.strides[index]);
  }
  const std::uint32_t row_bytes = row_elements * isa::bytes_of(map.type());
  require(row_bytes % chunk_bytes == 0);
  require(tensor.interleave != 0 || tensor.swizzle == 0 || row_bytes <= chunk_bytes << tensor.swizzle);
  return map;
}

void finish(TensorMap& map, std::uint64_t box_elements, void* into) {
  const std::uint64_t bytes = box_elements * isa::bytes_of(map.type());
  require(bytes <= driver().profile().shared_bytes_per_multiprocessor);
  map.set(TensorMap::box_bytes, bytes);
  std::memcpy(into, &map, sizeof map);
}

}  // namespace

Status cuTensorMapEncodeTiled(void* map, unsigned type, std::uint32_t rank, DeviceAddress address,
                              const std::uint64_t* sizes, const std::uint64_t* strides, const std::uint32_t* box,
                              const std::uint32_t* steps, unsigned interleave, unsigned swizzle, unsigned l2_promotion,
                              unsigned fill) noexcept {
  return with_context([&](Context& /*context*/) {
    require_room(map);
    require(box != nullptr && rank != 0);
    TensorMap tiled =
        describe({type, rank, address, sizes, strides, steps, interleave, swizzle, l2_promotion, fill}, box[0]);
    // The driver rounds down here, though a copy rounds up.
    std::uint64_t box_elements = 1;
    for (unsigned dimension = 0; dimension < rank; ++dimension) {
      put(tiled, TensorMap::box(dimension), box[dimension]);
      box_elements *= box[dimension] / steps[dimension];
    }
    finish(tiled, box_elements, map);
  });
}

Status cuTensorMapEncodeIm2col(void* map, unsigned type, std::uint32_t rank, DeviceAddress address,
                               const std::uint64_t* sizes, const std::uint64_t* strides, const int* lower_corner,
                               const int* upper_corner, std::uint32_t channels, std::uint32_t pixels,
                               const std::uint32_t* steps, unsigned interleave, unsigned swizzle, unsigned l2_promotion,
                               unsigned fill) noexcept {
  return with_context([&](Context& /*context*/) {
    require_room(map);
    require(rank >= 3 && lower_corner != nullptr && upper_corner != nullptr);
    TensorMap column =
        describe({type, rank, address, sizes, strides, steps, interleave, swizzle, l2_promotion, fill}, channels);
    put(column, TensorMap::is_im2col, 1);
    put(column, TensorMap::pixels, pixels);
    const std::uint64_t* spatial_sizes = interleave != 0 ? sizes : sizes + 1;
    for (unsigned axis = 0; axis + 2 < rank; ++axis) {
      put_corner(column, column.lower_corner(axis), lower_corner[axis]);
      put_corner(column, column.upper_corner(axis), upper_corner[axis]);
      const auto margin = static_cast<std::uint64_t>(upper_corner[axis] - lower_corner[axis]);
      require(static_cast<std::int32_t>(spatial_sizes[axis] + margin) > 0);
    }
    finish(column, std::uint64_t{channels} * pixels, map);
  });
}

Status cuTensorMapReplaceAddress(void* map, DeviceAddress address) noexcept {
  return with_context([&](Context& /*context*/) {
    require_room(map);
    require(address != 0 && address % chunk_bytes == 0 && address >> address_bits == 0);
    TensorMap changed;
    std::memcpy(&changed, map, sizeof changed);
    changed.set_address(address);
    std::memcpy(map, &changed, sizeof changed);
  });
}

}  // namespace warpemu::cuda
