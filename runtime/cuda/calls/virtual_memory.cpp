// Virtual memory management, done with the host's own: a reservation is host address space, memory is a part of one
// sparse file, and kernels reach a mapping as they do registered memory.
#include "runtime/cuda/api/virtual_memory.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/memory/address_map.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

constexpr std::size_t granule_bytes = std::size_t{2} << 20;

struct Physical {
  Physical(const PhysicalProperties& given, std::size_t size);
  Physical(const Physical&) = delete;
  Physical& operator=(const Physical&) = delete;
  ~Physical();

  PhysicalHandle handle{};
  PhysicalProperties properties;
  /// -1 for the host.
  int device;
  std::size_t bytes;
  off_t offset;
  /// The program's. Its handle also lasts for as long as it is mapped.
  std::uint64_t references = 1;
  std::uint64_t mappings = 0;
};

struct Mapping {
  std::size_t bytes;
  Physical* memory;
  /// By device.
  std::map<int, int> access;
};

struct Space {
  int file = -1;
  off_t file_bytes = 0;
  std::map<DeviceAddress, std::size_t> reservations;
  std::map<DeviceAddress, Mapping> mappings;
};

Space& space() { return immortal<Space>(); }

Physical::Physical(const PhysicalProperties& given, std::size_t size)
    : properties(given), device(device_at(given.location)), bytes(size), offset(space().file_bytes) {
  require_room(device, bytes);
  if (space().file < 0) space().file = memfd_create("warpemu", MFD_CLOEXEC);
  require(ftruncate(space().file, offset + static_cast<off_t>(bytes)) == 0, Status::out_of_memory);
  space().file_bytes += static_cast<off_t>(bytes);
  bytes_in_use(device) += bytes;
}

Physical::~Physical() {
  fallocate(space().file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, static_cast<off_t>(bytes));
  bytes_in_use(device) -= bytes;
}

void revoke_if_unused(const Physical& memory) {
  if (memory.references == 0 && memory.mappings == 0) revoke(memory);
}

bool is_whole_granules(DeviceAddress address, std::size_t bytes) {
  return bytes != 0 && (address | bytes) % granule_bytes == 0 && address + bytes > address;
}

void* reserve(DeviceAddress address, std::size_t bytes, int placement) {
  return mmap(pointer_to(address), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
}

DeviceAddress reserve_aligned(std::size_t bytes, std::size_t alignment) {
  void* const start = reserve(0, multiply_add(1, bytes, alignment), 0);
  require(start != MAP_FAILED, Status::out_of_memory);
  const DeviceAddress aligned = emulator::align_up(address_of(start), alignment);
  const std::size_t before = aligned - address_of(start);
  if (before != 0) munmap(start, before);
  munmap(pointer_to(aligned + bytes), alignment - before);
  return aligned;
}

/// The entry of `ranges` that holds the address, or its end.
template <class Ranges, class SizeOf>
auto range_at(Ranges& ranges, DeviceAddress address, SizeOf size_of) {
  const auto above = ranges.upper_bound(address);
  if (above == ranges.begin()) return ranges.end();
  const auto below = std::prev(above);
  return address - below->first < std::invoke(size_of, below->second) ? below : ranges.end();
}

Mapping& mapping_at(DeviceAddress address) {
  const auto found = range_at(space().mappings, address, &Mapping::bytes);
  require(found != space().mappings.end());
  return found->second;
}

bool is_unmapped(DeviceAddress address, std::size_t bytes) {
  auto& mappings = space().mappings;
  return range_at(mappings, address, &Mapping::bytes) == mappings.end() &&
         mappings.lower_bound(address) == mappings.lower_bound(address + bytes);
}

/// Where the mappings start that make up exactly this range.
std::vector<DeviceAddress> mappings_in(DeviceAddress address, std::size_t bytes) {
  require(is_whole_granules(address, bytes));
  std::vector<DeviceAddress> starts;
  for (const DeviceAddress end = address + bytes; address != end; address += mapping_at(address).bytes) {
    require(space().mappings.contains(address) && mapping_at(address).bytes <= end - address);
    starts.push_back(address);
  }
  return starts;
}

/// Kernels of every device can reach a mapping once any may.
void apply_access(DeviceAddress address, const Mapping& mapping) {
  const bool is_open = std::ranges::any_of(mapping.access, [](const auto& entry) { return entry.second != 0; });
  const Region* const region = region_at(address);
  if (region != nullptr && !is_open) std::ignore = withdraw(*region);
  if (region != nullptr || !is_open) return;
  const int device = mapping.memory->device;
  admit(back({.kind = Region::Kind::mapped,
              .address = address,
              .bytes = mapping.bytes,
              .is_on_device = device >= 0,
              .device = std::max(device, 0)},
             "mapping"));
}

}  // namespace

bool is_reserved(DeviceAddress address) {
  return range_at(space().reservations, address, std::identity{}) != space().reservations.end();
}

Status cuMemGetAllocationGranularity(std::size_t* bytes, const PhysicalProperties* properties,
                                     int is_recommended) noexcept {
  return with_driver([&] {
    require(properties != nullptr && (is_recommended == 0 || is_recommended == 1));
    at(bytes) = granule_bytes;
  });
}

Status cuMemAddressReserve(DeviceAddress* address, std::size_t bytes, std::size_t alignment, DeviceAddress wish,
                           std::uint64_t flags) noexcept {
  return with_driver([&] {
    require(address != nullptr && is_whole_granules(wish, bytes) && std::popcount(alignment) <= 1 && flags == 0);
    const bool is_granted =
        wish >= emulator::device_memory_end && reserve(wish, bytes, MAP_FIXED_NOREPLACE) != MAP_FAILED;
    *address = is_granted ? wish : reserve_aligned(bytes, std::max(alignment, granule_bytes));
    space().reservations.emplace(*address, bytes);
  });
}

Status cuMemAddressFree(DeviceAddress address, std::size_t bytes) noexcept {
  return with_driver([&] {
    const auto found = space().reservations.find(address);
    require(found != space().reservations.end() && found->second == bytes && is_unmapped(address, bytes));
    space().reservations.erase(found);
    munmap(pointer_to(address), bytes);
  });
}

Status cuMemCreate(PhysicalHandle* memory, std::size_t bytes, const PhysicalProperties* properties,
                   std::uint64_t flags) noexcept {
  return with_driver([&] {
    require(memory != nullptr && is_whole_granules(0, bytes) && at(properties).type == AllocationType::pinned &&
            flags == 0);
    *memory = publish(std::make_shared<Physical>(*properties, bytes)).handle;
  });
}

Status cuMemRetainAllocationHandle(PhysicalHandle* memory, void* address) noexcept {
  return with_driver([&] {
    Physical& found = *mapping_at(address_of(address)).memory;
    at(memory) = found.handle;
    ++found.references;
  });
}

Status cuMemRelease(PhysicalHandle memory) noexcept {
  return with_driver([&] {
    auto& found = get<Physical>(memory, Status::invalid_value);
    require(found.references != 0);
    --found.references;
    revoke_if_unused(found);
  });
}

Status cuMemGetAllocationPropertiesFromHandle(PhysicalProperties* properties, PhysicalHandle memory) noexcept {
  return with_driver([&] { at(properties) = get<Physical>(memory, Status::invalid_value).properties; });
}

Status cuMemMap(DeviceAddress address, std::size_t bytes, std::size_t offset, PhysicalHandle memory,
                std::uint64_t flags) noexcept {
  return with_driver([&] {
    auto& found = get<Physical>(memory, Status::invalid_value);
    require(is_whole_granules(address, bytes) && is_unmapped(address, bytes) && flags == 0);
    require(offset == 0 && bytes == found.bytes, Status::not_supported);
    for (DeviceAddress covered = address; covered < address + bytes;) {
      const auto reservation = range_at(space().reservations, covered, std::identity{});
      require(reservation != space().reservations.end());
      covered = reservation->first + reservation->second;
    }
    const void* const mapped =
        mmap(pointer_to(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, space().file, found.offset);
    require(mapped != MAP_FAILED, Status::out_of_memory);
    space().mappings.emplace(address, Mapping{bytes, &found});
    ++found.mappings;
  });
}

Status cuMemUnmap(DeviceAddress address, std::size_t bytes) noexcept {
  return with_driver([&] {
    wait_for_all();
    for (const DeviceAddress start : mappings_in(address, bytes)) {
      mapping_at(start).access.clear();
      apply_access(start, mapping_at(start));
    }
    // Work that another thread submitted meanwhile may have found the memory already.
    wait_for_all();
    for (const DeviceAddress start : mappings_in(address, bytes)) {
      const Mapping mapping = space().mappings.extract(start).mapped();
      reserve(start, mapping.bytes, MAP_FIXED);
      --mapping.memory->mappings;
      revoke_if_unused(*mapping.memory);
    }
  });
}

Status cuMemSetAccess(DeviceAddress address, std::size_t bytes, const Access* accesses, std::size_t count) noexcept {
  return with_driver([&] {
    require(count != 0);
    for (const DeviceAddress start : mappings_in(address, bytes)) {
      for (const Access& access : at(accesses, count)) {
        require(access.flags == 0 || access.flags == 1 || access.flags == 3);
        mapping_at(start).access[device_at(access.location)] = access.flags;
      }
      apply_access(start, mapping_at(start));
    }
  });
}

Status cuMemGetAccess(std::uint64_t* flags, const Location* location, DeviceAddress address) noexcept {
  return with_driver([&] { at(flags) = mapping_at(address).access[device_at(at(location))]; });
}

}  // namespace warpemu::cuda
