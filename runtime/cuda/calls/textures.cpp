// The calls that make texture and surface objects.
#include <optional>
#include <unordered_map>

#include "emulator/machine.hpp"
#include "emulator/memory/texture_object.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/arrays.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

using isa::texture::Image;

/// An entry of the machine's table. Any thread may drop it.
struct Registration {
  explicit Registration(const emulator::TextureObject& object)
      : image(driver().machine().environment().textures().create(object)) {}
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration() { driver().machine().environment().textures().destroy(image); }

  ImageHandle image;
};

/// What a program made an object from.
struct Record {
  enum class Handle : std::uintptr_t {};

  Handle handle{};
  std::shared_ptr<const Registration> registration;
  Resource resource{};
  /// None for a surface.
  std::optional<TextureDescription> description;
  std::optional<ResourceView> view;
};

auto& records() { return immortal<std::unordered_map<ImageHandle, Record::Handle>>(); }

ImageHandle create(const emulator::TextureObject& object, Record record, const Context& context) {
  record.registration = std::make_shared<Registration>(object);
  const ImageHandle image = record.registration->image;
  records()[image] = publish(std::move(record), context.handle).handle;
  return image;
}

Record& record_of(ImageHandle image, bool is_texture) {
  const auto found = records().find(image);
  require(found != records().end());
  auto& record = get<Record>(found->second, Status::invalid_value);
  require(record.description.has_value() == is_texture);
  return record;
}

/// Programs destroy an object right after the launch that uses it.
Status destroy(ImageHandle image, bool is_texture) noexcept {
  return with_context([&](Context& context) {
    if (image == 0) return;
    Record& record = record_of(image, is_texture);
    context.keep_for_work(std::move(record.registration));
    revoke(record);
    records().erase(image);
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
    const Record record{.resource = *resource,
                        .description = *description,
                        .view = view != nullptr ? std::optional(*view) : std::nullopt};
    *texture = create({{image, sampler}, storage.address}, record, context);
  });
}

Status cuTexObjectDestroy(ImageHandle texture) noexcept { return destroy(texture, true); }

Status cuTexObjectGetResourceDesc(Resource* resource, ImageHandle texture) noexcept {
  return with_context([&](Context&) { at(resource) = record_of(texture, true).resource; });
}

Status cuTexObjectGetTextureDesc(TextureDescription* description, ImageHandle texture) noexcept {
  return with_context(
      [&](Context&) { at(description) = record_of(texture, true).description.value_or(TextureDescription{}); });
}

Status cuTexObjectGetResourceViewDesc(ResourceView* view, ImageHandle texture) noexcept {
  return with_context([&](Context&) {
    const std::optional<ResourceView>& given = record_of(texture, true).view;
    at(view) = at(given ? &*given : nullptr);
  });
}

Status cuSurfObjectCreate(ImageHandle* surface, const Resource* resource) noexcept {
  return with_context([&](Context& context) {
    require(surface != nullptr && at(resource).type == ResourceType::array);
    const Storage storage = storage_of(*resource);
    *surface = create({{storage.image, {}}, storage.address, true}, {.resource = *resource}, context);
  });
}

Status cuSurfObjectDestroy(ImageHandle surface) noexcept { return destroy(surface, false); }

Status cuSurfObjectGetResourceDesc(Resource* resource, ImageHandle surface) noexcept {
  return with_context([&](Context&) { at(resource) = record_of(surface, false).resource; });
}

Status cuDeviceGetTexture1DLinearMaxWidth(std::size_t* texels, ArrayFormat format, unsigned channels,
                                          int device) noexcept {
  return with_device(device, [&](Device&) {
    static_cast<void>(texel_format(format, channels));
    at(texels) = most_linear_texels;
  });
}

}  // namespace warpemu::cuda
