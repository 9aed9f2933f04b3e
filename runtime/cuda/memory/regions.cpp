#include "runtime/cuda/memory/regions.hpp"

#include <iterator>
#include <new>
#include <string>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include "emulator/fault.hpp"
#include "emulator/memory/address_map.hpp"
#include "emulator/memory/global_memory.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/host_access.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/pools.hpp"

namespace warpemu::cuda {
namespace {

using emulator::Allocation;

struct Regions {
  std::map<DeviceAddress, std::shared_ptr<Region>> admitted;
  std::unordered_map<int, std::size_t> bytes_in_use;
  std::uint64_t made = 0;
  /// Streams and kernels release memory without the driver's lock.
  emulator::GlobalMemory::Reader reader{driver().memory()};
};

Regions& regions() { return immortal<Regions>(); }

struct Span {
  DeviceAddress address;
  std::size_t size;
  std::size_t reach;
  bool is_shared;
};

std::optional<Span> allocation_near(DeviceAddress address) {
  std::optional<Span> span;
  regions().reader.renew();
  if (const Allocation* found = driver().memory().find_owner(address)) {
    span = {found->address, found->size, found->reach, found->kind >= Allocation::Kind::host};
  }
  regions().reader.rest();
  return span;
}

DeviceAddress allocate(const Region& region, const std::string& name) {
  emulator::GlobalMemory& memory = driver().memory();
  if (region.kind == Region::Kind::registered) {
    require(memory.register_range(pointer_to(region.address), region.bytes, name) != nullptr,
            Status::host_memory_already_registered);
    return region.address;
  }
  if (region.is_on_device) {
    const std::size_t capacity = driver().profile().memory_bytes;
    require(region.bytes <= capacity - std::min(capacity, bytes_in_use(region.device)), Status::out_of_memory);
    explain_host_accesses();
  }
  const Allocation::Kind kind = region.is_on_device ? Allocation::Kind::buffer : Allocation::Kind::host;
  try {
    return memory.allocate(region.bytes, kind, name).address;
  } catch (const std::bad_alloc&) {
    if (region.kind != Region::Kind::pooled) throw;
  }
  // What has been freed in streams is still there until they get that far.
  wait_for_all();
  return memory.allocate(region.bytes, kind, name).address;
}

}  // namespace

std::shared_ptr<Region> back(Region region, std::string_view call) {
  region.id = ++regions().made;
  region.address = allocate(region, fmt::format("{} #{}", call, region.id));
  return {new Region(std::move(region)), [](const Region* released) {
            driver().memory().release(released->address);
            delete released;
          }};
}

Region& admit(std::shared_ptr<Region> region) {
  if (region->is_on_device) regions().bytes_in_use[region->device] += region->bytes;
  if (region->pool) region->pool->take(region->bytes);
  const DeviceAddress address = region->address;
  return *regions().admitted.emplace(address, std::move(region)).first->second;
}

std::shared_ptr<Region> withdraw(const Region& region) {
  if (region.is_on_device) regions().bytes_in_use[region.device] -= region.bytes;
  if (region.pool) region.pool->give_back(region.bytes);
  return std::move(regions().admitted.extract(region.address).mapped());
}

void release_regions_of(ContextHandle context) {
  std::vector<const Region*> owned;
  for (const auto& [address, region] : regions().admitted) {
    if (region->context == context) owned.push_back(region.get());
  }
  for (const Region* region : owned) std::ignore = withdraw(*region);
}

Region* region_at(DeviceAddress address) {
  const auto above = regions().admitted.upper_bound(address);
  if (above == regions().admitted.begin()) return nullptr;
  Region& below = *std::prev(above)->second;
  return address - below.address < below.bytes ? &below : nullptr;
}

std::optional<Region> describe(DeviceAddress address) {
  if (const Region* region = region_at(address)) return *region;
  const std::optional<Span> span = allocation_near(address);
  if (!span || address - span->address >= span->size) return std::nullopt;
  const ContextHandle context = current_context();
  return Region{.kind = span->is_shared ? Region::Kind::managed : Region::Kind::device,
                .address = span->address,
                .bytes = span->size,
                .is_on_device = !span->is_shared,
                .device = context != ContextHandle::none ? context_of(context).device : 0,
                .context = context};
}

std::size_t bytes_in_use(int device) { return regions().bytes_in_use[device]; }

Residence residence_of(DeviceAddress address, std::size_t bytes) {
  constexpr DeviceAddress lowest_host_address = 4096;
  if (const std::optional<Span> span = allocation_near(address)) {
    const std::size_t offset = address - span->address;
    if (offset <= span->reach && bytes <= span->reach - offset)
      return span->is_shared ? Residence::shared : Residence::device;
  } else if (address >= lowest_host_address &&
             (address < emulator::code_begin || address >= emulator::device_memory_end)) {
    return Residence::pageable;
  }
  refuse_loudly(Status::invalid_value,
                fmt::format("a copy or fill of {} bytes {}", bytes, driver().memory().describe(address, bytes)));
}

std::byte* host_address(DeviceAddress address, std::size_t bytes, Residence residence) {
  if (residence == Residence::pageable) return pointer_to(address);
  if (std::byte* host = driver().memory().host_address(address, bytes)) return host;
  throw emulator::Fault(emulator::FaultKind::illegal_address, fmt::format("a copy or fill of {} bytes {}", bytes,
                                                                          driver().memory().describe(address, bytes)));
}

int device_at(Location location) {
  require(location.type >= Location::Type::device && location.type <= Location::Type::current_host_numa);
  if (location.type != Location::Type::device) return -1;
  std::ignore = driver().device(location.id);
  return location.id;
}

}  // namespace warpemu::cuda
