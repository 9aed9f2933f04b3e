// Texture and surface objects.
#include <cstring>

#include "runtime/cudart/calls/devices.hpp"
#include "runtime/cudart/exports.hpp"
#include "runtime/cudart/formats.hpp"
#include "runtime/cudart/version.hpp"

namespace warpemu::cudart {
namespace {

/// `cudaResourceDesc`.
struct Source {
  [[nodiscard]] bool is_memory() const { return type == ResourceType::linear || type == ResourceType::pitched; }

  ResourceType type;
  /// The array, the mipmapped array or the address. The rest is only for an address, as in `LinearResource`.
  std::uint64_t start;
  Channels channels;
  std::size_t width;
  std::size_t height;
  std::size_t pitch;
};

/// `cudaTextureDesc`.
struct Sampling {
  std::array<AddressMode, 3> address_modes;
  FilterMode filter;
  int normalizes_values;
  int is_srgb;
  std::array<float, 4> border;
  int has_normalized_coordinates;
  LevelSampling levels;
  int is_fully_trilinear;
  int is_seamless;
};

Resource resource_of(const Source& source) {
  Resource resource = {source.type};
  if (source.type == ResourceType::array) {
    resource.array = ArrayHandle{source.start};
  } else if (source.type == ResourceType::mipmap) {
    resource.mipmap = MipmapHandle{source.start};
  } else {
    require(source.is_memory());
    const Format format = format_of(source.channels);
    resource.linear = {source.start, format.type, format.channels, source.width};
    if (source.type == ResourceType::pitched) {
      resource.linear.height = source.height;
      resource.linear.pitch = source.pitch;
    }
  }
  return resource;
}

/// CUDA 13 pads the structure with zeros to the size of the driver's, `Padded`.
template <class Padded, class T>
void store(T* to, const T& value) {
  std::memset(&given(to), 0, major_version() == 12 ? sizeof(T) : sizeof(Padded));
  *to = value;
}

template <auto Query>
Source source_of(ImageHandle image) {
  Resource resource{};
  check(Query(&resource, image));
  if (resource.type == ResourceType::array) return {resource.type, static_cast<std::uint64_t>(resource.array)};
  if (resource.type == ResourceType::mipmap) return {resource.type, static_cast<std::uint64_t>(resource.mipmap)};
  const auto& [address, format, channels, width, height, pitch] = resource.linear;
  return {resource.type, address, channels_of({format, channels}), width, height, pitch};
}

template <auto Query>
Status get_source(Source* source, ImageHandle image) {
  store<Resource>(source, source_of<Query>(image));
  return Status::success;
}

Channels channels_in(const Source& source) {
  if (source.is_memory()) return source.channels;
  ArrayHandle array{source.start};
  if (source.type == ResourceType::mipmap) check(cuMipmappedArrayGetLevel(&array, MipmapHandle{source.start}, 0));
  return channels_of(array);
}

/// Only integers of 8 and 16 bits can be read as fractions, and only what is read as floats can be filtered.
void validate(const Sampling& sampling, const Channels& channels) {
  if (sampling.normalizes_values) {
    require(channels.kind != Channels::Kind::floating && channels.bits[0] <= 16, error::invalid_normalization);
  } else if (channels.are_integers()) {
    require(sampling.filter != FilterMode::linear, error::invalid_filter);
  }
}

Status create_texture(ImageHandle* texture, const Source* source, const Sampling* sampling, const ViewExtent* extent) {
  const Resource resource = resource_of(given(source));
  const Channels channels = channels_in(*source);
  const bool is_reinterpreted = extent && extent->format != 0;
  require(sampling != nullptr);
  if (!is_reinterpreted) validate(*sampling, channels);
  unsigned flags = 0;
  if (!sampling->normalizes_values && channels.are_integers()) flags |= texture_reads_integers;
  if (sampling->has_normalized_coordinates) flags |= texture_has_normalized_coordinates;
  if (sampling->is_srgb) flags |= texture_is_srgb;
  if (sampling->is_fully_trilinear) flags |= texture_is_fully_trilinear;
  if (sampling->is_seamless) flags |= texture_is_seamless;
  const TextureDescription description = {sampling->address_modes, sampling->filter, flags, sampling->levels,
                                          sampling->border};
  const ResourceView view = {extent ? *extent : ViewExtent{}};
  return cuTexObjectCreate(texture, &resource, &description, extent ? &view : nullptr);
}

Status get_sampling(Sampling* sampling, ImageHandle texture) {
  TextureDescription description{};
  check(cuTexObjectGetTextureDesc(&description, texture));
  const auto has = [&](unsigned flag) { return (description.flags & flag) != 0; };
  const Channels channels = channels_in(source_of<cuTexObjectGetResourceDesc>(texture));
  given(sampling) = {
      .address_modes = description.address_modes,
      .filter = description.filter,
      .normalizes_values = channels.kind != Channels::Kind::floating && !has(texture_reads_integers),
      .is_srgb = has(texture_is_srgb),
      .border = description.border,
      .has_normalized_coordinates = has(texture_has_normalized_coordinates),
      .levels = description.levels,
      .is_fully_trilinear = has(texture_is_fully_trilinear),
      .is_seamless = has(texture_is_seamless),
  };
  return Status::success;
}

Status get_view(ViewExtent* extent, ImageHandle texture) {
  ResourceView view{};
  check(cuTexObjectGetResourceViewDesc(&view, texture));
  store<ResourceView>(extent, view.extent);
  return Status::success;
}

Status create_surface(ImageHandle* surface, const Source* source) {
  const Resource resource = resource_of(given(source));
  return cuSurfObjectCreate(surface, &resource);
}

template <auto Destroy>
Status destroy(ImageHandle image) {
  return image == 0 ? Status::success : Destroy(image);
}

Status get_widest_linear_texture(std::size_t* elements, const Channels* channels, int device) {
  constexpr int max_linear_texture_width = 69;
  std::ignore = format_of(given(channels));
  given(elements) = device_attribute(max_linear_texture_width, device);
  return Status::success;
}

}  // namespace

EXPORT(cudaCreateTextureObject, create_texture);
EXPORT(cudaDestroyTextureObject, destroy<cuTexObjectDestroy>);
EXPORT(cudaGetTextureObjectResourceDesc, get_source<cuTexObjectGetResourceDesc>);
EXPORT(cudaGetTextureObjectTextureDesc, get_sampling);
EXPORT(cudaGetTextureObjectResourceViewDesc, get_view);
EXPORT_WITHOUT_CONTEXT(cudaDeviceGetTexture1DLinearMaxWidth, get_widest_linear_texture);

EXPORT(cudaCreateSurfaceObject, create_surface);
EXPORT(cudaDestroySurfaceObject, destroy<cuSurfObjectDestroy>);
EXPORT(cudaGetSurfaceObjectResourceDesc, get_source<cuSurfObjectGetResourceDesc>);

}  // namespace warpemu::cudart
