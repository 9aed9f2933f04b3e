// The tables of a context.
#include "runtime/cuda/context.hpp"

#include <atomic>
#include <iterator>

#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {
namespace {

/// Unique in the process, so that a handle from before a reset never names something new.
template <class Handle>
Handle new_handle() {
  static std::atomic<std::uintptr_t> last = 0;
  return Handle{++last};
}

/// Programs probe for names, so a missing one is a status and no more.
template <class Lookup>
auto or_not_found(Lookup lookup) {
  try {
    return lookup();
  } catch (const InputError&) {
    throw Refusal(Status::not_found);
  }
}

}  // namespace

DeviceAddress Context::allocate(std::size_t bytes) {
  const Buffer buffer = device_.allocate(bytes, "cuMemAlloc #" + std::to_string(++allocations_made_));
  regions_.emplace(buffer.address(), Region{.buffer = buffer, .is_variable = false});
  return buffer.address();
}

void Context::free(DeviceAddress address) {
  const auto region = regions_.find(address);
  require(region != regions_.end() && !region->second.is_variable);
  regions_.erase(region);
}

Place Context::locate(DeviceAddress address, std::size_t bytes) const {
  const auto next = regions_.upper_bound(address);
  require(next != regions_.begin());
  const Buffer& buffer = std::prev(next)->second.buffer;
  const std::size_t offset = address - buffer.address();
  require(offset <= buffer.size() && bytes <= buffer.size() - offset);
  return {buffer, offset};
}

ModuleHandle Context::add(Module module) {
  const auto handle = new_handle<ModuleHandle>();
  modules_.emplace(handle, LoadedModule{.module = std::move(module)});
  return handle;
}

void Context::unload(ModuleHandle module) {
  const LoadedModule& owner = loaded(module);
  for (const auto& [name, handle] : owner.functions) functions_.erase(handle);
  for (const DeviceAddress address : owner.variables) regions_.erase(address);
  modules_.erase(module);
}

FunctionHandle Context::find_function(ModuleHandle module, const std::string& name) {
  LoadedModule& owner = loaded(module);
  if (const auto known = owner.functions.find(name); known != owner.functions.end()) return known->second;
  const auto handle = new_handle<FunctionHandle>();
  functions_.emplace(handle, Function{.kernel = or_not_found([&] { return owner.module.kernel(name); })});
  owner.functions.emplace(name, handle);
  return handle;
}

Buffer Context::find_variable(ModuleHandle module, const std::string& name) {
  LoadedModule& owner = loaded(module);
  Buffer buffer = or_not_found([&] { return owner.module.variable(name); });
  const bool is_new = regions_.emplace(buffer.address(), Region{.buffer = buffer, .is_variable = true}).second;
  if (is_new) owner.variables.push_back(buffer.address());
  return buffer;
}

Function& Context::function(FunctionHandle handle) {
  const auto found = functions_.find(handle);
  require(found != functions_.end(), Status::invalid_handle);
  return found->second;
}

Context::LoadedModule& Context::loaded(ModuleHandle handle) {
  const auto found = modules_.find(handle);
  require(found != modules_.end(), Status::invalid_handle);
  return found->second;
}

}  // namespace warpemu::cuda
