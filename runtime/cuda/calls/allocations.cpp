// The calls that allocate and free at once.
#include <algorithm>

#include "emulator/memory/address_map.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/streams/capture.hpp"

namespace warpemu::cuda {
namespace {

using Kind = Region::Kind;

/// With unified addressing, all host memory that CUDA knows has this flag.
constexpr unsigned is_mapped = 2;

DeviceAddress allocate(const Context& context, Region region, std::string_view call) {
  refuse_if_unsafe_in_capture();
  region.is_on_device = region.kind == Kind::device;
  region.device = context.device;
  region.context = context.handle;
  return admit(back(std::move(region), call)).address;
}

/// Null unless a region starts at the address.
const Region* region_starting_at(DeviceAddress address) {
  const Region* const region = region_at(address);
  return region != nullptr && region->address == address ? region : nullptr;
}

/// Waits for all work that may use the region.
void release(const Region& region, Context& context) {
  const std::shared_ptr<Region> kept = withdraw(region);
  std::vector<Ticket> work;
  for (Context* user : driver().contexts) {
    const bool has_access = user->device == kept->device || !kept->is_on_device || user->peers.contains(kept->context);
    if (has_access) std::ranges::move(user->busy.tickets(), std::back_inserter(work));
  }
  context.wait(work);
}

/// Memory can be freed with no context current, as Numba does when it closes a device. Null needs nothing done.
template <class Body>
Status with_context_to_free(DeviceAddress address, const Body& body) noexcept {
  return with_driver([&] {
    if (address == 0 && current_context() == ContextHandle::none) return;
    const Region* const region = current_context() == ContextHandle::none ? region_at(address) : nullptr;
    Context& context = context_of(region != nullptr ? region->context : ContextHandle::none);
    context.require_usable();
    refuse_if_unsafe_in_capture();
    if (address != 0) body(context);
  });
}

const Region& host_region_at(const void* pointer) {
  const Region& region = at(region_at(address_of(pointer)));
  require(!region.is_on_device);
  return region;
}

}  // namespace

Status cuMemGetInfo_v2(std::size_t* free_bytes, std::size_t* total_bytes) noexcept {
  return with_context([&](Context& context) {
    const std::size_t total = driver().profile().memory_bytes;
    offer(free_bytes, total - std::min(total, bytes_in_use(context.device)));
    offer(total_bytes, total);
  });
}

Status cuMemAlloc_v2(DeviceAddress* address, std::size_t bytes) noexcept {
  return with_context([&](Context& context) {
    require(address != nullptr && bytes != 0);
    *address = allocate(context, {.bytes = bytes}, "allocation");
  });
}

Status cuMemAllocPitch_v2(DeviceAddress* address, std::size_t* pitch, std::size_t row_bytes, std::size_t rows,
                          unsigned element_bytes) noexcept {
  constexpr std::size_t row_alignment = 512;
  return with_context([&](Context&) {
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    require(rows == 0 || row_bytes <= driver().profile().memory_bytes / rows, Status::out_of_memory);
    at(pitch) = emulator::align_up(row_bytes, row_alignment);
    check(cuMemAlloc_v2(address, *pitch * rows));
  });
}

Status cuMemAllocManaged(DeviceAddress* address, std::size_t bytes, unsigned flags) noexcept {
  enum : std::uint8_t { attach_globally = 1, attach_to_host = 2 };
  return with_context([&](Context& context) {
    require(address != nullptr && bytes != 0 && (flags == attach_globally || flags == attach_to_host));
    *address = allocate(context, {.kind = Kind::managed, .bytes = bytes, .flags = flags}, "managed allocation");
  });
}

Status cuMemFree_v2(DeviceAddress address) noexcept {
  return with_context_to_free(address, [&](Context& context) {
    const Region& region = at(region_starting_at(address));
    require(region.kind != Kind::pinned && region.kind != Kind::registered && region.kind != Kind::mapped);
    release(region, context);
  });
}

Status cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned flags) noexcept {
  constexpr unsigned all_flags = 7;
  return with_context([&](Context& context) {
    require(pointer != nullptr && flags <= all_flags);
    *pointer = bytes == 0 ? nullptr
                          : pointer_to(allocate(context, {.kind = Kind::pinned, .bytes = bytes, .flags = flags},
                                                "pinned allocation"));
  });
}

Status cuMemAllocHost_v2(void** pointer, std::size_t bytes) noexcept { return cuMemHostAlloc(pointer, bytes, 0); }

Status cuMemFreeHost(void* pointer) noexcept {
  return with_context_to_free(address_of(pointer), [&](Context& context) {
    const Region& region = at(region_starting_at(address_of(pointer)));
    require(region.kind == Kind::pinned);
    release(region, context);
  });
}

Status cuMemHostRegister_v2(void* pointer, std::size_t bytes, unsigned flags) noexcept {
  constexpr unsigned all_flags = 15;
  return with_context([&](Context& context) {
    require(pointer != nullptr && bytes != 0 && flags <= all_flags);
    const std::optional<Region> known = describe(address_of(pointer));
    require(!known || known->kind == Kind::registered);
    allocate(context, {.kind = Kind::registered, .address = address_of(pointer), .bytes = bytes, .flags = flags},
             "registered memory");
  });
}

Status cuMemHostUnregister(void* pointer) noexcept {
  if (pointer == nullptr) return Status::invalid_value;
  return with_context_to_free(address_of(pointer), [&](Context& context) {
    require(describe(address_of(pointer)).has_value(), Status::host_memory_not_registered);
    const Region& region = at(region_starting_at(address_of(pointer)));
    require(region.kind == Kind::registered);
    release(region, context);
  });
}

Status cuMemHostGetDevicePointer_v2(DeviceAddress* address, void* pointer, unsigned flags) noexcept {
  return with_context([&](Context&) {
    require(flags == 0 && host_region_at(pointer).kind != Kind::managed);
    at(address) = address_of(pointer);
  });
}

Status cuMemHostGetFlags(unsigned* flags, void* pointer) noexcept {
  return with_context([&](Context&) {
    const Region& region = host_region_at(pointer);
    at(flags) = (region.kind == Kind::managed ? 0 : region.flags) | is_mapped;
  });
}

}  // namespace warpemu::cuda
