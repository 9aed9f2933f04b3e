// The calls that allocate and free in the order of a stream, and the pools that they draw on.
#include "runtime/cuda/memory/pools.hpp"

#include <cstring>

#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

constexpr int may_only_read = 1;
constexpr int may_read_and_write = 3;

Location on_device(int device) { return {Location::Type::device, device}; }

template <class Body>
Status with_pool(PoolHandle handle, const Body& body) noexcept {
  return with_driver([&] { body(get<Pool>(handle, Status::invalid_value)); });
}

DeviceAddress allocate(std::size_t bytes, const std::shared_ptr<Pool>& pool, Stream& stream) {
  if (bytes == 0) return 0;
  const PoolProperties& properties = pool->properties;
  if (stream.capture) {
    const GraphAllocation allocation({.pool = properties, .bytes = bytes});
    stream.enqueue(allocation);
    return allocation.region->address;
  }
  stream.refuse_if_captured();
  refuse_if_unsafe_in_capture();
  require(pool->has_room_for(bytes), Status::out_of_memory);
  const int device = device_at(properties.location);
  return admit(back({.kind = Region::Kind::pooled,
                     .bytes = bytes,
                     .is_on_device = device >= 0 && properties.type == AllocationType::pinned,
                     .device = device >= 0 ? device : stream.context->device,
                     .pool = pool},
                    "stream-ordered allocation"))
      .address;
}

std::uint64_t& counter_of(Pool& pool, PoolAttribute attribute) {
  Pool::Usage& usage = pool.usage();
  switch (attribute) {
    case PoolAttribute::release_threshold: return pool.release_threshold;
    case PoolAttribute::reserved_bytes: return usage.reserved;
    case PoolAttribute::most_reserved_bytes: return usage.most_reserved;
    case PoolAttribute::used_bytes: return usage.used;
    case PoolAttribute::most_used_bytes: return usage.most_used;
    default: throw Refusal(Status::invalid_value);
  }
}

/// Null for any other attribute.
int* policy_of(Pool& pool, PoolAttribute attribute) {
  const auto index = static_cast<std::size_t>(attribute) - static_cast<std::size_t>(PoolAttribute::follows_events);
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

/// A count cannot be set, and a high-water mark only reset.
void set_counter(Pool& pool, PoolAttribute attribute, std::uint64_t value) {
  const bool is_mark = attribute == PoolAttribute::most_reserved_bytes || attribute == PoolAttribute::most_used_bytes;
  require(attribute == PoolAttribute::release_threshold || (is_mark && value == 0));
  counter_of(pool, attribute) = !is_mark                                      ? value
                                : attribute == PoolAttribute::most_used_bytes ? pool.usage().used
                                                                              : pool.usage().reserved;
}

PoolAttribute as_pool_attribute(GraphMemoryAttribute attribute) {
  switch (attribute) {
    case GraphMemoryAttribute::used_bytes: return PoolAttribute::used_bytes;
    case GraphMemoryAttribute::most_used_bytes: return PoolAttribute::most_used_bytes;
    case GraphMemoryAttribute::reserved_bytes: return PoolAttribute::reserved_bytes;
    case GraphMemoryAttribute::most_reserved_bytes: return PoolAttribute::most_reserved_bytes;
  }
  throw Refusal(Status::invalid_value);
}

}  // namespace

Status cuMemAllocAsync(DeviceAddress* address, std::size_t bytes, StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(address != nullptr);
    *address = allocate(bytes, pools_at(on_device(found.context->device)).current(), found);
  });
}

Status cuMemAllocFromPoolAsync(DeviceAddress* address, std::size_t bytes, PoolHandle pool,
                               StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) {
    require(address != nullptr);
    *address = allocate(bytes, share<Pool>(pool, Status::invalid_value), found);
  });
}

Status cuMemFreeAsync(DeviceAddress address, StreamHandle stream) noexcept {
  return with_stream(stream, [&](Stream& found) {
    if (address == 0) return;
    if (found.capture) {
      found.enqueue(GraphFree(address));
      return;
    }
    refuse_if_unsafe_in_capture();
    const Region& region = at(region_at(address));
    require(region.kind != Region::Kind::managed, Status::not_supported);
    require(region.address == address && (region.kind == Region::Kind::device || region.pool));
    found.put([&](Slot slot) { return keep_until(slot, withdraw(region)); });
  });
}

Status cuMemPoolCreate(PoolHandle* pool, const PoolProperties* properties) noexcept {
  return with_driver([&] {
    require(pool != nullptr);
    std::ignore = pools_at(valid(at(properties).location), properties->type);
    if (properties->handle_types != 0)
      refuse_loudly(Status::not_supported, "sharing a memory pool between processes is not supported");
    *pool = publish(Pool{.properties = *properties}).handle;
  });
}

Status cuMemPoolDestroy(PoolHandle pool) noexcept {
  return with_pool(pool, [](Pool& found) {
    require(!found.is_default);
    refuse_if_unsafe_in_capture();
    revoke(found);
  });
}

Status cuMemPoolTrimTo(PoolHandle pool, std::size_t bytes) noexcept {
  return with_pool(pool, [&](Pool& found) {
    refuse_if_unsafe_in_capture();
    found.trim_to(bytes);
  });
}

Status cuMemPoolGetAttribute(PoolHandle pool, PoolAttribute attribute, void* value) noexcept {
  return with_pool(pool, [&](Pool& found) {
    if (const int* policy = policy_of(found, attribute)) {
      at(static_cast<int*>(value)) = *policy;
    } else {
      at(static_cast<std::uint64_t*>(value)) = counter_of(found, attribute);
    }
  });
}

Status cuMemPoolSetAttribute(PoolHandle pool, PoolAttribute attribute, const void* value) noexcept {
  return with_pool(pool, [&](Pool& found) {
    if (int* policy = policy_of(found, attribute)) {
      *policy = at(static_cast<const int*>(value)) != 0 ? 1 : 0;
    } else {
      set_counter(found, attribute, at(static_cast<const std::uint64_t*>(value)));
    }
  });
}

Status cuMemPoolGetAccess(int* flags, PoolHandle pool, const Location* location) noexcept {
  return with_pool(pool, [&](Pool& found) {
    const int device = device_at(at(location));
    at(flags) = device == device_at(found.properties.location) ? may_read_and_write : found.access[device];
  });
}

Status cuMemPoolSetAccess(PoolHandle pool, const Access* accesses, std::size_t count) noexcept {
  return with_pool(pool, [&](Pool& found) {
    for (const Access& access : at(accesses, count)) {
      const int device = device_at(access.location);
      require(access.flags != may_only_read, Status::not_supported);
      require(access.flags == 0 || access.flags == may_read_and_write);
      require(access.flags != 0 || device != device_at(found.properties.location), Status::invalid_device);
      found.access[device] = access.flags;
    }
  });
}

Status cuMemGetDefaultMemPool(PoolHandle* pool, const Location* location, AllocationType type) noexcept {
  return with_driver([&] { at(pool) = pools_at(at(location), type).standard->handle; });
}

Status cuMemGetMemPool(PoolHandle* pool, const Location* location, AllocationType type) noexcept {
  return with_driver([&] { at(pool) = pools_at(valid(at(location)), type).current()->handle; });
}

Status cuMemSetMemPool(const Location* location, AllocationType type, PoolHandle pool) noexcept {
  return with_pool(pool, [&](Pool& found) {
    require(device_at(valid(at(location))) == device_at(found.properties.location) && type == found.properties.type);
    pools_at(*location, type).chosen = pool;
  });
}

Status cuDeviceGetDefaultMemPool(PoolHandle* pool, int device) noexcept {
  const Location location = on_device(device);
  return cuMemGetDefaultMemPool(pool, &location, AllocationType::pinned);
}

Status cuDeviceGetMemPool(PoolHandle* pool, int device) noexcept {
  const Location location = on_device(device);
  return cuMemGetMemPool(pool, &location, AllocationType::pinned);
}

Status cuDeviceSetMemPool(int device, PoolHandle pool) noexcept {
  const Location location = on_device(device);
  return cuMemSetMemPool(&location, AllocationType::pinned, pool);
}

Status cuDeviceGetGraphMemAttribute(int device, GraphMemoryAttribute attribute, void* value) noexcept {
  return with_device(device, [&](Device&) {
    at(static_cast<std::uint64_t*>(value)) = counter_of(*graph_pool(device), as_pool_attribute(attribute));
  });
}

Status cuDeviceSetGraphMemAttribute(int device, GraphMemoryAttribute attribute, const void* value) noexcept {
  return with_device(device, [&](Device&) {
    set_counter(*graph_pool(device), as_pool_attribute(attribute), at(static_cast<const std::uint64_t*>(value)));
  });
}

Status cuDeviceGraphMemTrim(int device) noexcept {
  return with_device(device, [&](Device&) { graph_pool(device)->trim_to(0); });
}

}  // namespace warpemu::cuda
