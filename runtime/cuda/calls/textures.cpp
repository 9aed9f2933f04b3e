// The calls that make texture and surface objects.
#include <algorithm>
#include <array>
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

using isa::texture::Geometry;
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

Storage plain_memory(const LinearResource& memory, bool is_pitched) {
  Image image{.format = texel_format(memory.format, memory.channels),
              .geometry = is_pitched ? Geometry::d2 : Geometry::d1,
              .is_linear_memory = !is_pitched};
  const std::size_t width = is_pitched ? memory.width : memory.width / image.format.bytes();
  const std::size_t height = is_pitched ? memory.height : 1;
  require(memory.address != 0 && memory.address % texture_alignment == 0 && width != 0 && height != 0);
  require(is_pitched ? width <= 131072 && height <= 65000 && memory.pitch <= 2097120 && memory.pitch % 32 == 0
                     : width <= most_linear_texels);
  image.levels[0] = {{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height), 1},
                     is_pitched ? memory.pitch : 0};
  return {.image = image, .address = memory.address};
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

/// Another format of the same size, and some of the levels and layers.
Image seen_through(const ViewExtent& view, const Storage& storage) {
  using enum isa::Type;
  constexpr std::array types = {u8, s8, u16, s16, u32, s32, f16, f32};
  const unsigned index = static_cast<unsigned>(view.format) - 1;
  require(view.format > 0);
  if (index / 3 >= types.size()) refuse_loudly(Status::not_supported, "warpemu does not support compressed textures");
  const ArrayDescription& array = storage.description;
  Image image = storage.image;
  image.format = {types.at(index / 3), 1U << index % 3};
  require(view.width == array.width && view.height == array.height && view.depth == array.depth &&
          image.format.bytes() == storage.image.format.bytes());

  const unsigned last_level = std::min(view.last_level, image.level_count - 1);
  const unsigned last_layer = std::min(view.last_layer, image.layers() - 1);
  require(view.first_level <= last_level && view.first_layer <= last_layer);
  image.level_count = last_level - view.first_level + 1;
  const unsigned faces = is_cube(image.geometry) ? 6 : 1;
  for (unsigned number = 0; number < image.level_count; ++number) {
    isa::texture::Level& level = image.levels.at(number) = storage.image.levels.at(view.first_level + number);
    if (!is_layered(image.geometry)) continue;
    level.offset = level.row(0, std::uint64_t{view.first_layer} * faces);
    level.size[2] = (last_layer - view.first_layer + 1) * faces;
  }
  return image;
}

isa::texture::Sampler sampler_of(const TextureDescription& description) {
  const auto is_linear = [](FilterMode filter) {
    require(filter == FilterMode::point || filter == FilterMode::linear);
    return filter == FilterMode::linear;
  };
  const auto mode = [&](std::size_t axis) {
    const AddressMode given = description.address_modes.at(axis);
    require(given >= AddressMode::wrap && given <= AddressMode::border);
    return static_cast<isa::texture::AddressMode>(given);
  };
  const auto has = [&](unsigned flag) { return (description.flags & flag) != 0; };
  return {.address_modes = {mode(0), mode(1), mode(2)},
          .normalized_coordinates = has(texture_has_normalized_coordinates),
          .is_linear = is_linear(description.filter),
          .reads_integers = has(texture_reads_integers),
          .is_srgb = has(texture_is_srgb),
          .is_seamless = has(texture_is_seamless),
          .blends_levels = is_linear(description.levels.filter),
          .is_anisotropic = description.levels.max_anisotropy > 1,
          .level_bias = description.levels.bias,
          .least_level = description.levels.least,
          .most_level = description.levels.most,
          .border = description.border};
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
