// Arrays, and texture and surface objects.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

enum class MipmapHandle : std::uintptr_t { none = 0 };
/// A texture object or a surface object, as kernels take it.
using ImageHandle = std::uint64_t;

enum class ArrayFormat : int {
  u8 = 0x01,
  u16 = 0x02,
  u32 = 0x03,
  s8 = 0x08,
  s16 = 0x09,
  s32 = 0x0a,
  f16 = 0x10,
  f32 = 0x20,
  /// The first of twelve formats that are always read as normalised floats: unsigned and then signed, each of 8 and
  /// then 16 bits, each of 1, 2 and 4 channels.
  first_normalized = 0xc0,
};

inline constexpr unsigned array_is_layered = 1;
inline constexpr unsigned array_allows_surfaces = 2;
inline constexpr unsigned array_is_cubemap = 4;
inline constexpr unsigned array_allows_gather = 8;

/// In bytes, of the start of a texture in linear or pitched memory.
inline constexpr std::size_t texture_alignment = 512;
inline constexpr std::size_t most_linear_texels = std::size_t{1} << 28;

struct FlatArrayDescription {
  std::size_t width;
  std::size_t height;
  ArrayFormat format;
  unsigned channels;
};

struct ArrayDescription {
  std::size_t width;
  std::size_t height;
  std::size_t depth;
  ArrayFormat format;
  unsigned channels;
  unsigned flags;
};

enum class ResourceType : int { array = 0, mipmap = 1, linear = 2, pitched = 3 };

struct LinearResource {
  DeviceAddress address;
  ArrayFormat format;
  unsigned channels;
  /// In bytes for a `linear` resource, which has neither of the next two, and in elements for a `pitched` one.
  std::size_t width;
  std::size_t height;
  std::size_t pitch;
};

struct Resource {
  ResourceType type;
  union {
    std::array<std::uint64_t, 16> padding;
    ArrayHandle array;
    MipmapHandle mipmap;
    LinearResource linear;
  };
  unsigned flags;
};

enum class AddressMode : int { wrap = 0, clamp = 1, mirror = 2, border = 3 };
enum class FilterMode : int { point = 0, linear = 1 };

inline constexpr unsigned texture_reads_integers = 0x01;
inline constexpr unsigned texture_has_normalized_coordinates = 0x02;
inline constexpr unsigned texture_is_srgb = 0x10;
inline constexpr unsigned texture_is_fully_trilinear = 0x20;
inline constexpr unsigned texture_is_seamless = 0x40;

struct LevelSampling {
  unsigned max_anisotropy;
  FilterMode filter;
  float bias;
  float least;
  float most;
};

struct TextureDescription {
  std::array<AddressMode, 3> address_modes;
  FilterMode filter;
  unsigned flags;
  LevelSampling levels;
  std::array<float, 4> border;
  std::array<int, 12> reserved;
};

struct ViewExtent {
  int format;
  std::size_t width;
  std::size_t height;
  std::size_t depth;
  unsigned first_level;
  unsigned last_level;
  unsigned first_layer;
  unsigned last_layer;
};

struct ResourceView {
  ViewExtent extent;
  std::array<unsigned, 16> reserved;
};

#pragma GCC visibility push(default)
extern "C" {

Status cuArrayCreate_v2(ArrayHandle* array, const FlatArrayDescription* description) noexcept;
Status cuArrayGetDescriptor_v2(FlatArrayDescription* description, ArrayHandle array) noexcept;
Status cuArray3DCreate_v2(ArrayHandle* array, const ArrayDescription* description) noexcept;
Status cuArray3DGetDescriptor_v2(ArrayDescription* description, ArrayHandle array) noexcept;
Status cuArrayDestroy(ArrayHandle array) noexcept;
Status cuMipmappedArrayCreate(MipmapHandle* mipmap, const ArrayDescription* description, unsigned levels) noexcept;
Status cuMipmappedArrayGetLevel(ArrayHandle* array, MipmapHandle mipmap, unsigned level) noexcept;
Status cuMipmappedArrayDestroy(MipmapHandle mipmap) noexcept;

Status cuMemcpyHtoA_v2(ArrayHandle to, std::size_t offset, const void* from, std::size_t bytes) noexcept;
Status cuMemcpyHtoAAsync_v2(ArrayHandle to, std::size_t offset, const void* from, std::size_t bytes,
                            StreamHandle stream) noexcept;
Status cuMemcpyAtoH_v2(void* to, ArrayHandle from, std::size_t offset, std::size_t bytes) noexcept;
Status cuMemcpyAtoHAsync_v2(void* to, ArrayHandle from, std::size_t offset, std::size_t bytes,
                            StreamHandle stream) noexcept;
Status cuMemcpyDtoA_v2(ArrayHandle to, std::size_t offset, DeviceAddress from, std::size_t bytes) noexcept;
Status cuMemcpyAtoD_v2(DeviceAddress to, ArrayHandle from, std::size_t offset, std::size_t bytes) noexcept;
Status cuMemcpyAtoA_v2(ArrayHandle to, std::size_t to_offset, ArrayHandle from, std::size_t from_offset,
                       std::size_t bytes) noexcept;

Status cuDeviceGetTexture1DLinearMaxWidth(std::size_t* texels, ArrayFormat format, unsigned channels,
                                          int device) noexcept;
Status cuTexObjectCreate(ImageHandle* texture, const Resource* resource, const TextureDescription* description,
                         const ResourceView* view) noexcept;
Status cuTexObjectDestroy(ImageHandle texture) noexcept;
Status cuTexObjectGetResourceDesc(Resource* resource, ImageHandle texture) noexcept;
Status cuTexObjectGetTextureDesc(TextureDescription* description, ImageHandle texture) noexcept;
Status cuTexObjectGetResourceViewDesc(ResourceView* view, ImageHandle texture) noexcept;
Status cuSurfObjectCreate(ImageHandle* surface, const Resource* resource) noexcept;
Status cuSurfObjectDestroy(ImageHandle surface) noexcept;
Status cuSurfObjectGetResourceDesc(Resource* resource, ImageHandle surface) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
