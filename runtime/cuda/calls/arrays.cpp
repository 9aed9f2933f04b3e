// The calls that make arrays and mipmaps.
#include "runtime/cuda/memory/arrays.hpp"

#include "runtime/cuda/api/copies.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {

Status cuArray3DCreate_v2(ArrayHandle* array, const ArrayDescription* description) noexcept {
  return with_context([&](Context& context) {
    require(array != nullptr);
    *array = publish(Array{allocate_storage(at(description), std::nullopt, context)}, context.handle).handle;
  });
}

Status cuArrayCreate_v2(ArrayHandle* array, const FlatArrayDescription* description) noexcept {
  if (description == nullptr) return Status::invalid_value;
  const ArrayDescription whole{description->width,  description->height,   0,
                               description->format, description->channels, 0};
  return cuArray3DCreate_v2(array, &whole);
}

Status cuArray3DGetDescriptor_v2(ArrayDescription* description, ArrayHandle array) noexcept {
  return with_context([&](Context&) { at(description) = get<Array>(array).description; });
}

Status cuArrayGetDescriptor_v2(FlatArrayDescription* description, ArrayHandle array) noexcept {
  return with_context([&](Context&) {
    const ArrayDescription& whole = get<Array>(array).description;
    require(whole.depth == 0);
    at(description) = {whole.width, whole.height, whole.format, whole.channels};
  });
}

Status cuArrayDestroy(ArrayHandle array) noexcept {
  return with_context([&](Context& context) {
    const std::shared_ptr<const Array> found = share<Array>(array);
    if (found->is_level) return;
    revoke(*found);
    release_storage(found->address, context);
  });
}

Status cuMipmappedArrayCreate(MipmapHandle* mipmap, const ArrayDescription* description, unsigned levels) noexcept {
  return with_context([&](Context& context) {
    require(mipmap != nullptr);
    Mipmap made{allocate_storage(at(description), levels, context)};
    for (unsigned number = 0; number < made.image.level_count; ++number) {
      made.levels.push_back(publish(level_of(made, number), context.handle).handle);
    }
    *mipmap = publish(std::move(made), context.handle).handle;
  });
}

Status cuMipmappedArrayGetLevel(ArrayHandle* array, MipmapHandle mipmap, unsigned level) noexcept {
  return with_context([&](Context&) {
    const std::vector<ArrayHandle>& levels = get<Mipmap>(mipmap).levels;
    require(level < levels.size());
    at(array) = levels[level];
  });
}

Status cuMipmappedArrayDestroy(MipmapHandle mipmap) noexcept {
  return with_context([&](Context& context) {
    const std::shared_ptr<const Mipmap> found = share<Mipmap>(mipmap);
    for (const ArrayHandle level : found->levels) revoke(get<Array>(level));
    revoke(*found);
    release_storage(found->address, context);
  });
}

}  // namespace warpemu::cuda
