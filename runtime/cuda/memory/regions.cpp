#include "runtime/cuda/memory/regions.hpp"

#include <iterator>
#include <new>
#include <string>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "emulator/fault.hpp"
#include "emulator/memory/address_map.hpp"
#include "emulator/memory/global_memory.hpp"
#include "emulator/scheduler/threads.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/host_access.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/pools.hpp"
#include "runtime/cuda/memory/tools.hpp"

namespace warpemu::cuda {
namespace {

using emulator::Allocation;

struct Regions {
  std::map<DeviceAddress, std::shared_ptr<Region>> admitted;
  std::unordered_map<int, std::size_t> bytes_in_use;
  std::map<DeviceAddress, HintMap> variable_hints;
  std::uint64_t made = 0;
  /// Streams and kernels release memory without the driver's lock.
  emulator::GlobalMemory::Reader reader{driver().memory()};
};

Regions& regions() { return immortal<Regions>(); }

/// What is found in the memory stays intact for its lifetime.
struct Reading {
  Reading() { regions().reader.renew(); }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() { regions().reader.rest(); }
};

bool is_shared(const Allocation& allocation) { return allocation.kind >= Allocation::Kind::host; }

/// The memory behind a mapping is counted when it is made, and registered memory is the program's own.
std::size_t charge_for(const Region& region) {
  return region.kind == Region::Kind::mapped || region.kind == Region::Kind::registered ? 0 : region.bytes;
}

int account_of(const Region& region) { return region.is_on_device ? region.device : host_id; }

/// The host commits memory only when it is touched, and so never says that it has given too much.
std::size_t host_capacity() {
  static const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return physical + driver().profile().memory_bytes * driver().devices.size();
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// A program that has taken all that `ulimit` allows could not even give it back: that may start threads.
void require_headroom(std::size_t bytes) {
  constexpr std::size_t stack_bytes = std::size_t{8} << 20;
  constexpr std::size_t heap_bytes = std::size_t{128} << 20;
  if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) return;
  bytes += heap_bytes + stack_bytes * emulator::available_cores();
  void* const trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) throw std::bad_alloc();
  munmap(trial, bytes);
}

/// Mappings that touch make one range, and lie at their host addresses. The caller must be a reader of the memory.
bool is_mapped_throughout(DeviceAddress address, std::size_t bytes) {
  while (const Allocation* part = driver().memory().find_owner(address)) {
    const std::size_t offset = address - part->address;
    if (part->kind != Allocation::Kind::registered || offset >= part->size) break;
    if (bytes <= part->size - offset) return true;
    bytes -= part->size - offset;
    address += part->size - offset;
  }
  return false;
}

std::string describe_bad_range(DeviceAddress address, std::size_t bytes) {
  return fmt::format("a copy or fill of {} {}", internal::counted(bytes, "byte"),
                     driver().memory().describe(address, bytes));
}

DeviceAddress allocate(const Region& region, const std::string& name) {
  emulator::GlobalMemory& memory = driver().memory();
  if (region.kind == Region::Kind::registered || region.kind == Region::Kind::mapped) {
    require(memory.register_range(pointer_to(region.address), region.bytes, name) != nullptr,
            Status::host_memory_already_registered);
    return region.address;
  }
  require_room(account_of(region), region.bytes);
  if (region.is_on_device) explain_host_accesses();
  const Allocation::Kind kind = region.is_on_device ? Allocation::Kind::buffer : Allocation::Kind::host;
  const auto take = [&] {
    require_headroom(region.bytes);
    return memory.allocate(region.bytes, kind, name).address;
  };
  try {
    return take();
  } catch (const std::bad_alloc&) {
    if (region.kind != Region::Kind::pooled) throw;
  }
  // What has been freed in streams is still there until they get that far.
  wait_for_all();
  return take();
}

}  // namespace

bool Region::is_managed() const {
  return kind == Kind::managed || (pool && pool->properties.type == AllocationType::managed);
}

std::shared_ptr<Region> back(Region region, std::string_view call) {
  region.id = ++regions().made;
  region.address = allocate(region, fmt::format("{} #{}", call, region.id));
  return {new Region(std::move(region)), [](const Region* released) {
            driver().memory().release(released->address);
            delete released;
          }};
}

Region& admit(std::shared_ptr<Region> region) {
  show_to_tools(*region);
  bytes_in_use(account_of(*region)) += charge_for(*region);
  if (region->pool) region->pool->take(region->bytes);
  const DeviceAddress address = region->address;
  return *regions().admitted.emplace(address, std::move(region)).first->second;
}

std::shared_ptr<Region> withdraw(const Region& region) {
  bytes_in_use(account_of(region)) -= charge_for(region);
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
  const Reading reading;
  const Allocation* const owner = driver().memory().find_owner(address);
  if (owner == nullptr || address - owner->address >= owner->size) return std::nullopt;
  const ContextHandle context = current_context();
  return Region{.kind = is_shared(*owner) ? Region::Kind::managed : Region::Kind::device,
                .address = owner->address,
                .bytes = owner->size,
                .is_on_device = !is_shared(*owner),
                .device = context != ContextHandle::none ? context_of(context).device : 0,
                .context = context};
}

std::map<DeviceAddress, HintMap>& variable_hints() { return regions().variable_hints; }

std::size_t& bytes_in_use(int device) { return regions().bytes_in_use[device]; }

void require_room(int device, std::size_t bytes) {
  const std::size_t capacity = device == host_id ? host_capacity() : driver().profile().memory_bytes;
  require(bytes <= capacity - std::min(capacity, bytes_in_use(device)), Status::out_of_memory);
}

Residence residence_of(DeviceAddress address, std::size_t bytes) {
  constexpr DeviceAddress lowest_host_address = 4096;
  const Reading reading;
  const Allocation* const owner = driver().memory().find_owner(address);
  const bool may_be_hosts =
      address >= lowest_host_address && (address < emulator::windows_begin || address >= emulator::device_memory_end);
  if (owner == nullptr && may_be_hosts && !is_reserved(address)) return Residence::pageable;
  if (owner != nullptr &&
      (driver().memory().host_address(address, bytes) != nullptr || is_mapped_throughout(address, bytes))) {
    return is_shared(*owner) ? Residence::shared : Residence::device;
  }
  refuse_copy(address, describe_bad_range(address, bytes));
}

std::byte* host_address(DeviceAddress address, std::size_t bytes, Residence residence) {
  if (residence == Residence::pageable) return pointer_to(address);
  if (std::byte* host = driver().memory().host_address(address, bytes)) return host;
  if (is_mapped_throughout(address, bytes)) return pointer_to(address);
  throw emulator::Fault(emulator::FaultKind::illegal_address, describe_bad_range(address, bytes));
}

Location valid(Location location) {
  require(location.type != Location::Type::device || (location.id >= 0 && location.id < std::ssize(driver().devices)));
  return location;
}

int device_at(Location location) {
  require(location.type >= Location::Type::device && location.type <= Location::Type::current_host_numa);
  if (location.type != Location::Type::device) return host_id;
  std::ignore = driver().device(location.id);
  return location.id;
}

}  // namespace warpemu::cuda
