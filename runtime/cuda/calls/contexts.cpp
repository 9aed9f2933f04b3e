// The calls that make, choose and set up contexts.
#include <bit>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

/// A primary context always has this flag, and refuses to be given it.
constexpr unsigned maps_host_memory = 8;

/// They choose how the host waits and the like, which changes nothing here.
unsigned checked_flags(unsigned flags) {
  constexpr unsigned all_flags = 0xff;
  constexpr unsigned scheduling = 7;
  require(flags <= all_flags && std::popcount(flags & scheduling) <= 1);
  return flags;
}

/// For the calls that also work after a fault.
template <class Body>
Status with_live_context(ContextHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    Context& context = context_of(handle);
    require(context.is_active, Status::context_is_destroyed);
    body(context);
  });
}

/// For those that even work in a primary context that has been reset.
template <class Body>
Status with_known_context(ContextHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    Context& context = context_of(handle);
    require(context.is_active || context.is_primary, Status::context_is_destroyed);
    body(context);
  });
}

/// Numba takes any `_v2` that it finds for the call that it knows, and so leaves junk where CUDA 13 added a context.
ContextHandle unless_junk(ContextHandle handle) {
  ContextHandle meant = ContextHandle::none;
  (void)with_driver([&] { meant = find<Context>(handle) != nullptr ? handle : meant; });
  return meant;
}

Context& created_context(ContextHandle handle) {
  require(handle != ContextHandle::none);
  Context& context = context_of(handle);
  require(!context.is_primary && context.is_active, Status::invalid_context);
  return context;
}

void destroy(Context& context) {
  context.destroy();
  if (current_context() == context.handle) pop_context();
}

}  // namespace

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) noexcept {
  return with_device(device, [&](Device& found) {
    at(context) = found.primary->handle;
    found.primary->activate();
    ++found.primary->references;
  });
}

Status cuDevicePrimaryCtxRelease_v2(int device) noexcept {
  return with_device(device, [](Device& found) {
    require(found.primary->references > 0, Status::invalid_context);
    if (--found.primary->references == 0) found.primary->destroy();
  });
}

Status cuDevicePrimaryCtxReset_v2(int device) noexcept {
  return with_device(device, [](Device& found) {
    found.primary->destroy();
    found.primary->flags = 0;
  });
}

Status cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) noexcept {
  return with_device(device, [&](Device& found) {
    require((flags & maps_host_memory) == 0);
    found.primary->flags = checked_flags(flags);
  });
}

Status cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) noexcept {
  return with_device(device, [&](Device& found) {
    at(flags) = found.primary->flags;
    at(is_active) = found.primary->is_active ? 1 : 0;
  });
}

Status cuCtxCreate_v2(ContextHandle* context, unsigned flags, int device) noexcept {
  return with_device(device, [&](Device&) {
    require(context != nullptr);
    const unsigned checked = checked_flags(flags);
    Context& created = new_context(device);
    created.flags = checked;
    created.references = 1;
    created.activate();
    push_context(*context = created.handle);
  });
}

Status cuCtxCreate_v3(ContextHandle* context, const void* /*affinities*/, int affinity_count, unsigned flags,
                      int device) noexcept {
  return guarded([&] {
    if (affinity_count != 0)
      refuse_loudly(Status::not_supported, "a context with only some multiprocessors is not supported");
    check(cuCtxCreate_v2(context, flags, device));
  });
}

Status cuCtxCreate_v4(ContextHandle* context, const void* parameters, unsigned flags, int device) noexcept {
  struct Parameters {
    const void* affinities;
    int affinity_count;
  };
  const Parameters given = parameters != nullptr ? *static_cast<const Parameters*>(parameters) : Parameters{};
  return cuCtxCreate_v3(context, given.affinities, given.affinity_count, flags, device);
}

Status cuCtxDestroy_v2(ContextHandle context) noexcept {
  return with_driver([&] { destroy(created_context(context)); });
}

Status cuCtxAttach(ContextHandle* context, unsigned flags) noexcept {
  return with_live_context({}, [&](Context& current) {
    require(flags == 0);
    at(context) = current.handle;
    ++current.references;
  });
}

Status cuCtxDetach(ContextHandle context) noexcept {
  return with_live_context(context, [&](Context& attached) {
    require(context == current_context() && attached.references > 0, Status::invalid_context);
    if (--attached.references == 0) destroy(attached);
  });
}

Status cuCtxPushCurrent_v2(ContextHandle context) noexcept {
  return with_driver([&] {
    require(context != ContextHandle::none);
    push_context(context_of(context).handle);
  });
}

Status cuCtxPopCurrent_v2(ContextHandle* context) noexcept {
  return with_driver([&] {
    offer(context, context_of().handle);
    pop_context();
  });
}

Status cuCtxSetCurrent(ContextHandle context) noexcept {
  return with_driver([&] {
    require(context == ContextHandle::none || find<Context>(context) != nullptr, Status::invalid_context);
    pop_context();
    if (context != ContextHandle::none) push_context(context);
  });
}

Status cuCtxGetCurrent(ContextHandle* context) noexcept {
  return with_driver([&] { at(context) = current_context(); });
}

Status cuCtxGetDevice(int* device) noexcept { return cuCtxGetDevice_v2(device, {}); }

Status cuCtxGetDevice_v2(int* device, ContextHandle context) noexcept {
  return with_known_context(unless_junk(context), [&](Context& found) { at(device) = found.device; });
}

Status cuCtxGetFlags(unsigned* flags) noexcept {
  return with_known_context(
      {}, [&](Context& context) { at(flags) = context.flags | (context.is_primary ? maps_host_memory : 0); });
}

Status cuCtxSetFlags(unsigned flags) noexcept {
  return with_live_context({}, [&](Context& context) { context.flags = checked_flags(flags); });
}

Status cuCtxGetId(ContextHandle context, std::uint64_t* id) noexcept {
  return with_live_context(context, [&](Context& found) { at(id) = found.id; });
}

Status cuCtxGetApiVersion(ContextHandle context, unsigned* version) noexcept {
  constexpr unsigned last_change_to_contexts = 3020;
  return with_known_context(context, [&](Context& found) {
    require(found.is_active, Status::invalid_context);
    at(version) = last_change_to_contexts;
  });
}

Status cuCtxSynchronize() noexcept { return cuCtxSynchronize_v2({}); }

Status cuCtxSynchronize_v2(ContextHandle context) noexcept {
  return with_context(unless_junk(context), [](Context& found) { found.synchronize(); });
}

Status cuCtxGetCacheConfig(int* preference) noexcept {
  return with_context([&](Context& context) { at(preference) = context.cache_preference; });
}

Status cuCtxSetCacheConfig(int preference) noexcept {
  return with_context([&](Context& context) {
    require(preference >= 0 && preference <= 3);
    context.cache_preference = preference;
  });
}

Status cuCtxGetSharedMemConfig(int* bank_size) noexcept {
  constexpr int four_byte_banks = 1;
  return with_context([&](Context&) { at(bank_size) = four_byte_banks; });
}

Status cuCtxSetSharedMemConfig(int bank_size) noexcept {
  return with_context([&](Context&) { require(bank_size >= 0 && bank_size <= 2); });
}

Status cuCtxGetStreamPriorityRange(int* least, int* greatest) noexcept {
  return with_context([&](Context&) {
    offer(least, least_priority);
    offer(greatest, greatest_priority);
  });
}

Status cuCtxResetPersistingL2Cache() noexcept {
  return with_context([](Context&) {});
}

Status cuCtxEnablePeerAccess(ContextHandle peer, unsigned flags) noexcept {
  return with_context([&](Context& context) {
    require(flags == 0);
    require(get<Context>(peer, Status::invalid_context).device != context.device, Status::peer_access_unsupported);
    require(context.peers.insert(peer).second, Status::peer_access_already_enabled);
  });
}

Status cuCtxDisablePeerAccess(ContextHandle peer) noexcept {
  return with_context([&](Context& context) {
    require(context.peers.erase(get<Context>(peer, Status::invalid_context).handle) != 0,
            Status::peer_access_not_enabled);
  });
}

}  // namespace warpemu::cuda
