// The calls that make texture and surface objects.
#include <algorithm>
#include <optional>

#include "emulator/machine.hpp"
#include "emulator/memory/texture_object.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/memory/arrays.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {

/// An entry of the machine's table, and what the program made it from. Any thread may drop it.
struct ImageObject {
  ImageObject(const emulator::TextureObject& object, const Resource& source)
      : handle(driver().machine().environment().textures().create(object)), resource(source) {}

  ImageObject(const ImageObject&) = delete;
  ImageObject& operator=(const ImageObject&) = delete;

  ~ImageObject() { driver().machine().environment().textures().destroy(handle); }

  ImageHandle handle;
  Resource resource;
  /// None for a surface.
  std::optional<TextureDescription> description;
  std::optional<ResourceView> view;
};

namespace {

using isa::texture::Image;

ImageObject& create(const emulator::TextureObject& object, const Resource& resource, Context& context) {
  const auto created = std::make_shared<ImageObject>(object, resource);
  return *(context.images[created->handle] = created);
}

Context& owner_of(ImageHandle image) {
  const auto owner =
      std::ranges::find_if(driver().contexts, [&](const Context* context) { return context->images.contains(image); });
  require(owner != driver().contexts.end());
  return **owner;
}

const ImageObject& object_of(ImageHandle image, bool is_texture) {
  const ImageObject& object = *owner_of(image).images[image];
  require(object.description.has_value() == is_texture);
  return object;
}

/// Programs destroy an object right after the launch that uses it.
Status destroy(ImageHandle image, bool is_texture) noexcept {
  return with_context([&](Context&) {
    if (image == 0) return;
    Context& owner = owner_of(object_of(image, is_texture).handle);
    owner.keep_for_work(std::move(owner.images.extract(image).mapped()));
  });
}

Storage storage_of(const Resource& resource) {
  require(resource.flags == 0);
  switch (resource.type) {
    case ResourceType::array: return static_cast<const Storage&>(get<Array>(resource.array));
    case ResourceType::mipmap: return static_cast<const Storage&>(get<Mipmap>(resource.mipmap));
    case ResourceType::linear: return plain_memory(resource.linear, false);
    case ResourceType::pitched: return plain_memory(resource.linear, true);
  }
  throw Refusal(Status::invalid_value);
}

}  // namespace

Status cuTexObjectCreate(ImageHandle* texture, const Resource* resource, const TextureDescription* description,
                         const ResourceView* view) noexcept {
  return with_context([&](Context& context) {
    require(texture != nullptr);
    const Storage storage = storage_of(at(resource));
    const isa::texture::Sampler sampler = sampler_of(at(description));
    require(!sampler.is_seamless || is_cube(storage.image.geometry));
    require(view == nullptr || resource->type <= ResourceType::mipmap);
    const Image image = view != nullptr ? seen_through(view->extent, storage) : storage.image;
    ImageObject& created = create({{image, sampler}, storage.address}, *resource, context);
    created.description = *description;
    if (view != nullptr) created.view = *view;
    *texture = created.handle;
  });
}

Status cuTexObjectDestroy(ImageHandle texture) noexcept { return destroy(texture, true); }

Status cuTexObjectGetResourceDesc(Resource* resource, ImageHandle texture) noexcept {
  return with_context([&](Context&) { at(resource) = object_of(texture, true).resource; });
}

Status cuTexObjectGetTextureDesc(TextureDescription* description, ImageHandle texture) noexcept {
  return with_context(
      [&](Context&) { at(description) = object_of(texture, true).description.value_or(TextureDescription{}); });
}

Status cuTexObjectGetResourceViewDesc(ResourceView* view, ImageHandle texture) noexcept {
  return with_context([&](Context&) {
    const std::optional<ResourceView>& given = object_of(texture, true).view;
    at(view) = at(given ? &*given : nullptr);
  });
}

Status cuSurfObjectCreate(ImageHandle* surface, const Resource* resource) noexcept {
  return with_context([&](Context& context) {
    require(surface != nullptr && at(resource).type == ResourceType::array);
    const Storage storage = storage_of(*resource);
    *surface = create({{storage.image, {}}, storage.address, true}, *resource, context).handle;
  });
}

Status cuSurfObjectDestroy(ImageHandle surface) noexcept { return destroy(surface, false); }

Status cuSurfObjectGetResourceDesc(Resource* resource, ImageHandle surface) noexcept {
  return with_context([&](Context&) { at(resource) = object_of(surface, false).resource; });
}

Status cuDeviceGetTexture1DLinearMaxWidth(std::size_t* texels, ArrayFormat format, unsigned channels,
                                          int device) noexcept {
  return with_device(device, [&](Device&) {
    static_cast<void>(texel_format(format, channels));
    at(texels) = most_linear_texels;
  });
}

}  // namespace warpemu::cuda
