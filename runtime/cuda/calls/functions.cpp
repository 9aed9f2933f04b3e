// The calls that ask about functions and kernels, and set their attributes.
#include "runtime/cuda/code/modules.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

template <class Body>
Status with_function(FunctionHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    Function& function = function_of(handle);
    function.module->context->require_usable();
    body(function);
  });
}

/// For what a function and its kernel have in common, which needs no context.
template <class Body>
Status with_code(FunctionHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    if (const auto* function = find<Function>(handle)) return body(*function->module->code, function->index);
    const auto& kernel = get<Kernel>(handle);
    body(*kernel.library->code, kernel.index);
  });
}

/// A copy of a kernel's function on a device, without what was set on the function alone.
Function plain_function(const Kernel& kernel, const Device& device) {
  Context* const current = find<Context>(current_context());
  const bool suits = current != nullptr && current->is_active && current->device == device.primary->device;
  Function function = kernel.function_in(suits ? *current : *device.primary);
  function.settings.clear();
  return function;
}

void check_cache_preference(int preference) { require(preference >= 0 && preference <= 3); }

}  // namespace

Status cuFuncGetAttribute(int* value, FunctionAttribute attribute, FunctionHandle function) noexcept {
  return with_function(function, [&](Function& found) { at(value) = found.attribute(attribute); });
}

Status cuFuncSetAttribute(FunctionHandle function, FunctionAttribute attribute, int value) noexcept {
  return with_function(function, [&](Function& found) { found.set_attribute(attribute, value); });
}

Status cuFuncSetCacheConfig(FunctionHandle function, int preference) noexcept {
  return with_function(function, [&](Function&) { check_cache_preference(preference); });
}

Status cuFuncSetSharedMemConfig(FunctionHandle function, int bank_size) noexcept {
  return with_function(function, [&](Function&) { require(bank_size >= 0 && bank_size <= 2); });
}

Status cuFuncGetModule(ModuleHandle* module, FunctionHandle function) noexcept {
  return with_function(function, [&](Function& found) { at(module) = found.module->handle; });
}

Status cuFuncGetName(const char** name, FunctionHandle function) noexcept {
  return with_code(function, [&](const Code& code, std::uint32_t index) { at(name) = code.name_of(index).c_str(); });
}

Status cuFuncGetParamInfo(FunctionHandle function, std::size_t index, std::size_t* offset,
                          std::size_t* bytes) noexcept {
  return with_code(
      function, [&](const Code& code, std::uint32_t kernel) { code.describe_parameter(kernel, index, offset, bytes); });
}

Status cuFuncIsLoaded(int* is_loaded, FunctionHandle function) noexcept {
  return with_function(function, [&](Function&) { at(is_loaded) = 1; });
}

Status cuFuncLoad(FunctionHandle function) noexcept {
  return with_function(function, [](Function& found) { std::ignore = found.executable(); });
}

Status cuKernelGetFunction(FunctionHandle* function, FunctionHandle kernel) noexcept {
  return with_context([&](Context& context) { at(function) = get<Kernel>(kernel).function_in(context).handle; });
}

Status cuKernelGetLibrary(LibraryHandle* library, FunctionHandle kernel) noexcept {
  return with_driver([&] { at(library) = get<Kernel>(kernel).library->handle; });
}

Status cuKernelGetName(const char** name, FunctionHandle kernel) noexcept { return cuFuncGetName(name, kernel); }

Status cuKernelGetParamInfo(FunctionHandle kernel, std::size_t index, std::size_t* offset,
                            std::size_t* bytes) noexcept {
  return cuFuncGetParamInfo(kernel, index, offset, bytes);
}

Status cuKernelGetAttribute(int* value, FunctionAttribute attribute, FunctionHandle kernel, int device) noexcept {
  return with_device(
      device, [&](Device& found) { at(value) = plain_function(get<Kernel>(kernel), found).attribute(attribute); });
}

Status cuKernelSetAttribute(FunctionAttribute attribute, int value, FunctionHandle kernel, int device) noexcept {
  return with_device(device, [&](Device& place) {
    auto& found = get<Kernel>(kernel);
    Function trial = plain_function(found, place);
    trial.set_attribute(attribute, value);
    found.settings[device][attribute] = trial.attribute(attribute);
  });
}

Status cuKernelSetCacheConfig(FunctionHandle kernel, int preference, int device) noexcept {
  return with_device(device, [&](Device&) {
    std::ignore = get<Kernel>(kernel);
    check_cache_preference(preference);
  });
}

}  // namespace warpemu::cuda
