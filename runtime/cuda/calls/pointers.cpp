// The calls that ask what an address is.
#include <cstring>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/memory/pools.hpp"
#include "runtime/cuda/memory/regions.hpp"

namespace warpemu::cuda {
namespace {

constexpr unsigned may_read_and_write = 3;

/// For memory that CUDA does not know, `region` is empty.
void give_attribute(void* value, PointerAttribute attribute, DeviceAddress address, const Region& region) {
  using enum PointerAttribute;
  const auto give = [&](auto result) { std::memcpy(&at(static_cast<std::byte*>(value)), &result, sizeof result); };
  const auto give_flag = [&](bool flag) { give(flag ? 1U : 0U); };
  const bool is_known = region.bytes != 0;

  switch (attribute) {
    case context: return give(region.context);
    case memory_type:
      return give(!is_known                                    ? MemoryType::none
                  : region.is_on_device || region.is_managed() ? MemoryType::device
                                                               : MemoryType::host);
    case device_pointer: return give(is_known ? address : 0);
    case host_pointer: return give(is_known && region.is_on_device ? 0 : address);
    case synchronous_copies: return give_flag(region.has_synchronous_copies || region.is_managed());
    case buffer_id:
    case block_id: return give(region.id);
    case is_managed: return give_flag(region.is_managed());
    case device: return give(is_known ? region.device : no_device);
    case range_start:
    case mapping_start: return give(region.address);
    case range_bytes:
    case mapping_bytes: return give(region.bytes);
    case is_mapped: return give_flag(is_known);
    case access_flags: return give(is_known ? may_read_and_write : 0);
    case pool: return give(region.pool ? region.pool->handle : PoolHandle::none);
    case handle_types: return give(std::uint64_t{0});
    case is_shareable:
    case is_remotely_accessible:
    case can_decompress: return give_flag(false);
  }
  throw Refusal(Status::invalid_value);
}

}  // namespace

Status cuMemGetAddressRange_v2(DeviceAddress* start, std::size_t* bytes, DeviceAddress address) noexcept {
  return with_context([&](Context&) {
    const std::optional<Region> region = describe(address);
    require(region.has_value(), Status::not_found);
    offer(start, region->address);
    offer(bytes, region->bytes);
  });
}

Status cuPointerGetAttribute(void* value, PointerAttribute attribute, DeviceAddress address) noexcept {
  return with_driver([&] {
    const std::optional<Region> region = describe(address);
    require(region && !(attribute == PointerAttribute::host_pointer && region->is_on_device));
    give_attribute(value, attribute, address, *region);
  });
}

Status cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes, void** values,
                              DeviceAddress address) noexcept {
  return with_driver([&] {
    require(count != 0 && attributes != nullptr && values != nullptr);
    const Region region = describe(address).value_or(Region{});
    for (unsigned i = 0; i < count; ++i) give_attribute(values[i], attributes[i], address, region);
  });
}

Status cuPointerSetAttribute(const void* value, PointerAttribute attribute, DeviceAddress address) noexcept {
  return with_driver([&] {
    require(attribute == PointerAttribute::synchronous_copies && describe(address));
    const bool is_set = at(static_cast<const unsigned*>(value)) != 0;
    if (Region* region = region_at(address)) region->has_synchronous_copies = is_set;
  });
}

}  // namespace warpemu::cuda
