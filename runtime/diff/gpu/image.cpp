#include "runtime/diff/gpu/image.hpp"

#include <utility>

#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/api/references.hpp"

namespace warpemu::diff {
namespace {

using cuda::ArrayFormat;
using cuda::ResourceType;
using isa::texture::Geometry;

ArrayFormat format_of(isa::Type type) {
  switch (type) {
    case isa::Type::u8: return ArrayFormat::u8;
    case isa::Type::u16: return ArrayFormat::u16;
    case isa::Type::u32: return ArrayFormat::u32;
    case isa::Type::s8: return ArrayFormat::s8;
    case isa::Type::s16: return ArrayFormat::s16;
    case isa::Type::s32: return ArrayFormat::s32;
    case isa::Type::f16: return ArrayFormat::f16;
    default: return ArrayFormat::f32;
  }
}

cuda::TextureDescription describe(const isa::texture::Sampler& sampler) {
  const auto filter = [](bool is_linear) { return is_linear ? cuda::FilterMode::linear : cuda::FilterMode::point; };
  const auto mode = [&](std::size_t axis) { return static_cast<cuda::AddressMode>(sampler.address_modes.at(axis)); };
  return {.address_modes = {mode(0), mode(1), mode(2)},
          .filter = filter(sampler.is_linear),
          .flags = (sampler.reads_integers ? cuda::texture_reads_integers : 0) |
                   (sampler.normalized_coordinates ? cuda::texture_has_normalized_coordinates : 0) |
                   cuda::texture_is_fully_trilinear,
          .levels = {.filter = filter(sampler.blends_levels), .most = sampler.most_level},
          .border = sampler.border};
}

}  // namespace

GpuImage::GpuImage(Gpu& gpu, const emulator::TextureObject& object, cuda::DeviceAddress texels)
    : driver_(gpu.driver()),
      image_(object.texture.image()),
      is_surface_(object.is_surface),
      texels_(texels),
      sampling_(describe(object.texture.sampler())) {
  if (image_.is_linear_memory) {
    resource_.type = ResourceType::linear;
    resource_.linear = {texels, format_of(image_.format.type), image_.format.channels, image_.bytes()};
  } else {
    create_arrays(gpu);
  }
  if (is_surface_) {
    DRIVER_CALL(driver_, cuSurfObjectCreate, &handle_, &resource_);
  } else {
    DRIVER_CALL(driver_, cuTexObjectCreate, &handle_, &resource_, &sampling_, nullptr);
  }
  const auto destroy =
      is_surface_ ? DRIVER_FUNCTION(driver_, cuSurfObjectDestroy) : DRIVER_FUNCTION(driver_, cuTexObjectDestroy);
  gpu.at_end([destroy, handle = handle_] { destroy(handle); });
}

void GpuImage::create_arrays(Gpu& gpu) {
  const Geometry geometry = image_.geometry;
  const auto [width, height, slices] = image_.levels[0].size;
  const cuda::ArrayDescription description{.width = width,
                                           .height = coordinates_of(geometry) > 1 ? height : 0,
                                           .depth = geometry >= Geometry::d3 ? slices : 0,
                                           .format = format_of(image_.format.type),
                                           .channels = image_.format.channels,
                                           .flags = (is_layered(geometry) ? cuda::array_is_layered : 0) |
                                                    (is_cube(geometry) ? cuda::array_is_cubemap : 0) |
                                                    (is_surface_ ? cuda::array_allows_surfaces : 0)};
  if (!image_.is_mipmapped) {
    DRIVER_CALL(driver_, cuArray3DCreate_v2, &resource_.array, &description);
    gpu.at_end([destroy = DRIVER_FUNCTION(driver_, cuArrayDestroy), array = resource_.array] { destroy(array); });
    arrays_.push_back(resource_.array);
    return;
  }
  resource_.type = ResourceType::mipmap;
  DRIVER_CALL(driver_, cuMipmappedArrayCreate, &resource_.mipmap, &description, image_.level_count);
  gpu.at_end([destroy = DRIVER_FUNCTION(driver_, cuMipmappedArrayDestroy), all = resource_.mipmap] { destroy(all); });
  for (unsigned level = 0; level < image_.level_count; ++level) {
    DRIVER_CALL(driver_, cuMipmappedArrayGetLevel, &arrays_.emplace_back(), resource_.mipmap, level);
  }
}

void GpuImage::bind(cuda::ModuleHandle module, const std::string& variable) const {
  cuda::ReferenceHandle reference{};
  if (is_surface_) {
    DRIVER_CALL(driver_, cuModuleGetSurfRef, &reference, module, variable.c_str());
    return DRIVER_CALL(driver_, cuSurfRefSetArray, reference, resource_.array, 0);
  }
  constexpr unsigned takes_format_of_array = 1;
  DRIVER_CALL(driver_, cuModuleGetTexRef, &reference, module, variable.c_str());
  DRIVER_CALL(driver_, cuTexRefSetFormat, reference, format_of(image_.format.type),
              static_cast<int>(image_.format.channels));
  if (resource_.type == ResourceType::array) {
    DRIVER_CALL(driver_, cuTexRefSetArray, reference, resource_.array, takes_format_of_array);
  } else if (resource_.type == ResourceType::mipmap) {
    DRIVER_CALL(driver_, cuTexRefSetMipmappedArray, reference, resource_.mipmap, takes_format_of_array);
    DRIVER_CALL(driver_, cuTexRefSetMipmapFilterMode, reference, sampling_.levels.filter);
    DRIVER_CALL(driver_, cuTexRefSetMipmapLevelClamp, reference, 0, sampling_.levels.most);
  } else {
    DRIVER_CALL(driver_, cuTexRefSetAddress_v2, nullptr, reference, texels_, image_.bytes());
  }
  for (int axis = 0; axis < 3; ++axis) {
    DRIVER_CALL(driver_, cuTexRefSetAddressMode, reference, axis, sampling_.address_modes.at(axis));
  }
  DRIVER_CALL(driver_, cuTexRefSetFilterMode, reference, sampling_.filter);
  DRIVER_CALL(driver_, cuTexRefSetBorderColor, reference, sampling_.border.data());
  DRIVER_CALL(driver_, cuTexRefSetFlags, reference, sampling_.flags);
}

void GpuImage::copy(bool into_arrays, cuda::StreamHandle stream) const {
  for (std::size_t number = 0; number < arrays_.size(); ++number) {
    const isa::texture::Level& level = image_.levels.at(number);
    const auto [width, height, slices] = level.size;
    cuda::Copy3D copy{.from = {.type = cuda::MemoryType::device,
                               .device = texels_ + level.offset,
                               .pitch = level.pitch,
                               .height = height},
                      .to = {.type = cuda::MemoryType::array, .array = arrays_[number]},
                      .width_bytes = std::size_t{width} * image_.format.bytes(),
                      .height = height,
                      .depth = slices};
    if (!into_arrays) std::swap(copy.from, copy.to);
    DRIVER_CALL(driver_, cuMemcpy3DAsync_v2, &copy, stream);
  }
}

}  // namespace warpemu::diff
