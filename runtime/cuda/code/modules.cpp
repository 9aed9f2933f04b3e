#include "runtime/cuda/code/modules.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "emulator/machine.hpp"
#include "runtime/cuda/code/reference.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/host_access.hpp"
#include "runtime/cuda/memory/regions.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {

const emulator::Executable& Function::executable() const { return module->loaded->executable(index); }

Function& Module::function(std::uint32_t index) {
  Function*& known = functions[index];
  if (known != nullptr) return *known;
  known = &publish(Function{.module = this, .index = index}, context->handle);
  if (library != nullptr) known->kernel_settings = &library->kernel(index).settings[context->device];
  return *known;
}

void Module::find_variable(const char* name, DeviceAddress* address, std::size_t* bytes) const {
  require(address != nullptr || bytes != nullptr);
  const std::uint32_t index = code->variable_named(name);
  require(loaded->image().holds(index), Status::not_found);
  explain_host_accesses();
  offer(address, loaded->image().generic_address(index));
  offer(bytes, code->module->variables[index].size);
}

Function& Kernel::function_in(Context& context) const { return library->module_in(context).function(index); }

const Code& Library::read(const JitLogs& logs) {
  if (unread_image != nullptr) {
    failure = guarded([&] { code = std::make_shared<Code>(units_at(std::exchange(unread_image, nullptr)), logs); });
  }
  check(failure);
  return *code;
}

Kernel& Library::kernel(std::uint32_t index) {
  Kernel*& known = kernels[index];
  if (known == nullptr) known = &publish(Kernel{.library = this, .index = index});
  return *known;
}

Module& Library::module_in(Context& context) {
  ModuleHandle& known = modules[context.handle];
  if (Module* module = find<Module>(known)) return *module;
  read();
  Module& module = load_module(code, context, this);
  known = module.handle;
  if (!first_load && std::ranges::any_of(code->module->variables, &isa::Variable::managed)) first_load = module.loaded;
  return module;
}

Module& load_module(std::shared_ptr<const Code> code, Context& context, Library* library) {
  const emulator::LoadedModule* const sibling = library != nullptr ? library->first_load.get() : nullptr;
  auto loaded = std::make_shared<emulator::LoadedModule>(code->module, driver().machine().environment(), sibling);
  for (const auto& [name, index] : code->variables) {
    // The host's addresses come round again, so an earlier variable may have left hints at this one's.
    if (sibling == nullptr && code->is_managed(index) && loaded->image().holds(index))
      variable_hints().erase(loaded->image().generic_address(index));
  }
  return publish(Module{.context = &context, .library = library, .code = std::move(code), .loaded = std::move(loaded)},
                 context.handle);
}

void unload(Module& module) {
  // Launches keep their module, but copies of its variables do not.
  module.context->keep_for_work(std::move(module.loaded));
  for (const auto& [index, function] : module.functions) revoke(*function);
  for (const auto& [index, reference] : module.references) {
    std::ignore = reference->destroy_object();
    revoke(*reference);
  }
  revoke(module);
}

void unload(Library& library) {
  for (const auto& [context, handle] : library.modules) {
    if (auto* module = find<Module>(handle)) unload(*module);
  }
  for (const auto& [index, kernel] : library.kernels) revoke(*kernel);
  revoke(library);
}

Function& function_of(FunctionHandle handle, Context* context) {
  if (auto* function = find<Function>(handle)) return *function;
  const Kernel& kernel = get<Kernel>(handle);
  Context& place = context != nullptr ? *context : context_of();
  place.require_usable();
  return kernel.function_in(place);
}

}  // namespace warpemu::cuda
