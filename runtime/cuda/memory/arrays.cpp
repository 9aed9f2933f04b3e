#include "runtime/cuda/memory/arrays.hpp"

#include "runtime/cuda/memory/transfers.hpp"
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {

Storage allocate_storage(const ArrayDescription& description, std::optional<unsigned> levels, Context& context) {
  Storage storage = lay_out_array(description, levels);
  refuse_if_unsafe_in_capture();
  storage.address =
      admit(back({.bytes = storage.image.bytes(), .device = context.device, .context = context.handle}, "array"))
          .address;
  return storage;
}

void release_storage(DeviceAddress address, Context& context) {
  const std::shared_ptr<Region> kept = withdraw(at(region_at(address)));
  context.wait(context_of(kept->context).busy.tickets());
}

Array level_of(const Storage& mipmap, unsigned number) {
  Array array{one_level(mipmap, number)};
  array.is_level = true;
  return array;
}

Layout layout_of(ArrayHandle array) {
  const auto& found = get<Array>(array);
  const isa::texture::Level& level = found.image.levels[0];
  return {found.address + level.offset, std::size_t{level.size[0]} * found.image.format.bytes(), level.pitch,
          level.size[1], level.size[2]};
}

}  // namespace warpemu::cuda
