// The calls that bind texture and surface references. Each change makes a new object, and stores its handle.
#include "runtime/cuda/api/references.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "isa/module.hpp"
#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/code/modules.hpp"
#include "runtime/cuda/code/reference.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/memory/arrays.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

Status find_reference(ReferenceHandle* reference, ModuleHandle module, const char* name, isa::Type type) noexcept {
  return with_context([&](Context&) {
    auto& found = get<Module>(module);
    DeviceAddress variable = 0;
    found.find_variable(name, &variable, nullptr);
    const std::uint32_t index = found.code->variable_named(name);
    require(found.code->module->variables[index].type == type, Status::not_found);
    if (!found.references.contains(index)) {
      const Reference fresh{.variable = variable, .is_surface = type == isa::Type::surfref};
      found.references.emplace(index, &publish(fresh, found.context->handle));
    }
    at(reference) = found.references[index]->handle;
  });
}

/// Zero if nothing is bound, or if the array has been destroyed since: programs change settings before they bind anew.
ImageHandle make_object(const Binding& binding, bool is_surface) {
  if (!binding.resource) return 0;
  Resource resource = *binding.resource;
  if (resource.type == ResourceType::linear) {
    resource.linear.format = binding.format;
    resource.linear.channels = binding.channels;
    if (resource.linear.width < texel_format(binding.format, binding.channels).bytes()) return 0;
  }
  ImageHandle object = 0;
  const Status status = is_surface ? cuSurfObjectCreate(&object, &resource)
                                   : cuTexObjectCreate(&object, &resource, &binding.description, nullptr);
  if (status != Status::invalid_handle) check(status);
  return object;
}

/// Earlier launches keep the binding that they were made with, so this waits for them.
template <class Change>
Status change(ReferenceHandle handle, const Change& apply) noexcept {
  return with_context([&](Context& context) {
    context.synchronize();
    const std::shared_ptr<Reference> reference = share<Reference>(handle);
    Binding binding = reference->binding;
    apply(binding);
    const ImageHandle object = make_object(binding, reference->is_surface);
    reference->binding = binding;
    check(reference->destroy_object());
    reference->object = object;
    check(cuMemcpyHtoD_v2(reference->variable, &object, sizeof object));
  });
}

template <class Read>
Status inspect(ReferenceHandle handle, const Read& read) noexcept {
  return with_context([&](Context&) { read(get<Reference>(handle).binding); });
}

void take_format(Binding& binding, const Storage& storage) {
  binding.format = storage.description.format;
  binding.channels = storage.description.channels;
}

std::size_t checked_axis(int axis) {
  require(axis >= 0 && axis < 3);
  return static_cast<std::size_t>(axis);
}

}  // namespace

Status cuModuleGetTexRef(ReferenceHandle* texture, ModuleHandle module, const char* name) noexcept {
  return find_reference(texture, module, name, isa::Type::texref);
}

Status cuTexRefSetArray(ReferenceHandle texture, ArrayHandle array, unsigned /*flags*/) noexcept {
  return change(texture, [&](Binding& binding) {
    take_format(binding, get<Array>(array));
    binding.resource = Resource{.type = ResourceType::array, .array = array};
  });
}

Status cuTexRefSetMipmappedArray(ReferenceHandle texture, MipmapHandle mipmap, unsigned /*flags*/) noexcept {
  return change(texture, [&](Binding& binding) {
    take_format(binding, get<Mipmap>(mipmap));
    binding.resource = Resource{.type = ResourceType::mipmap, .mipmap = mipmap};
  });
}

Status cuTexRefSetAddress_v2(std::size_t* offset, ReferenceHandle texture, DeviceAddress address,
                             std::size_t bytes) noexcept {
  return change(texture, [&](Binding& binding) {
    const std::size_t excess = address % texture_alignment;
    binding.resource = Resource{.type = ResourceType::linear,
                                .linear = {.address = address - excess, .width = multiply_add(1, bytes, excess)}};
    if (address == 0) binding.resource.reset();
    offer(offset, excess);
  });
}

Status cuTexRefSetAddress2D_v3(ReferenceHandle texture, const FlatArrayDescription* description, DeviceAddress address,
                               std::size_t pitch) noexcept {
  return change(texture, [&](Binding& binding) {
    const auto [width, height, format, channels] = at(description);
    binding.format = format;
    binding.channels = channels;
    binding.resource =
        Resource{.type = ResourceType::pitched, .linear = {address, format, channels, width, height, pitch}};
  });
}

Status cuTexRefSetFormat(ReferenceHandle texture, ArrayFormat format, int channels) noexcept {
  return change(texture, [&](Binding& binding) {
    binding.format = format;
    binding.channels = texel_format(format, static_cast<unsigned>(channels)).channels;
  });
}

Status cuTexRefSetAddressMode(ReferenceHandle texture, int axis, AddressMode mode) noexcept {
  return change(texture, [&](Binding& binding) { binding.description.address_modes.at(checked_axis(axis)) = mode; });
}

Status cuTexRefSetFilterMode(ReferenceHandle texture, FilterMode filter) noexcept {
  return change(texture, [&](Binding& binding) { binding.description.filter = filter; });
}

Status cuTexRefSetMipmapFilterMode(ReferenceHandle texture, FilterMode filter) noexcept {
  return change(texture, [&](Binding& binding) { binding.description.levels.filter = filter; });
}

Status cuTexRefSetMipmapLevelBias(ReferenceHandle texture, float bias) noexcept {
  return change(texture, [&](Binding& binding) { binding.description.levels.bias = bias; });
}

Status cuTexRefSetMipmapLevelClamp(ReferenceHandle texture, float least, float most) noexcept {
  return change(texture, [&](Binding& binding) {
    binding.description.levels.least = least;
    binding.description.levels.most = most;
  });
}

Status cuTexRefSetMaxAnisotropy(ReferenceHandle texture, unsigned most) noexcept {
  return change(texture, [&](Binding& binding) { binding.description.levels.max_anisotropy = most; });
}

Status cuTexRefSetBorderColor(ReferenceHandle texture, const float* colour) noexcept {
  return change(texture,
                [&](Binding& binding) { std::ranges::copy(at(colour, 4), binding.description.border.begin()); });
}

Status cuTexRefSetFlags(ReferenceHandle texture, unsigned flags) noexcept {
  return change(texture, [&](Binding& binding) { binding.description.flags = flags; });
}

Status cuTexRefGetArray(ArrayHandle* array, ReferenceHandle texture) noexcept {
  return inspect(texture, [&](const Binding& binding) {
    const Resource& resource = at(binding.resource ? &*binding.resource : nullptr);
    require(resource.type == ResourceType::array);
    at(array) = resource.array;
  });
}

Status cuTexRefGetFormat(ArrayFormat* format, int* channels, ReferenceHandle texture) noexcept {
  return inspect(texture, [&](const Binding& binding) {
    offer(format, binding.format);
    offer(channels, static_cast<int>(binding.channels));
  });
}

Status cuTexRefGetAddressMode(AddressMode* mode, ReferenceHandle texture, int axis) noexcept {
  return inspect(texture,
                 [&](const Binding& binding) { at(mode) = binding.description.address_modes.at(checked_axis(axis)); });
}

Status cuTexRefGetFilterMode(FilterMode* filter, ReferenceHandle texture) noexcept {
  return inspect(texture, [&](const Binding& binding) { at(filter) = binding.description.filter; });
}

Status cuTexRefGetFlags(unsigned* flags, ReferenceHandle texture) noexcept {
  return inspect(texture, [&](const Binding& binding) { at(flags) = binding.description.flags; });
}

/// A kernel sees every reference of its module anyway.
Status cuParamSetTexRef(FunctionHandle /*function*/, int /*unit*/, ReferenceHandle texture) noexcept {
  return inspect(texture, [](const Binding&) {});
}

Status cuModuleGetSurfRef(ReferenceHandle* surface, ModuleHandle module, const char* name) noexcept {
  return find_reference(surface, module, name, isa::Type::surfref);
}

Status cuSurfRefSetArray(ReferenceHandle surface, ArrayHandle array, unsigned flags) noexcept {
  return cuTexRefSetArray(surface, array, flags);
}
Status cuSurfRefGetArray(ArrayHandle* array, ReferenceHandle surface) noexcept {
  return cuTexRefGetArray(array, surface);
}

}  // namespace warpemu::cuda
