// The calls that load code and look into it.
#include "runtime/cuda/code/modules.hpp"

#include <algorithm>
#include <utility>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/streams/capture.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

template <class Read>
Status load(ModuleHandle* module, unsigned option_count, const JitOption* options, void** values, Read read) noexcept {
  return with_context([&](Context& context) {
    require(module != nullptr);
    const JitLogs logs(option_count, options, values);
    *module = load_module(std::make_shared<Code>(read(), logs), context).handle;
  });
}

template <class Body>
Status with_module(ModuleHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    auto& module = get<Module>(handle);
    module.context->require_usable();
    body(module);
  });
}

template <class Body>
Status with_library(LibraryHandle handle, const Body& body) noexcept {
  return with_driver([&] {
    auto& library = get<Library>(handle);
    library.read();
    body(library);
  });
}

template <class HandleOfKernel>
void enumerate(const Code& code, FunctionHandle* handles, unsigned capacity, HandleOfKernel handle_of) {
  require(handles != nullptr);
  for (const auto& [name, index] : code.kernels) {
    if (capacity-- == 0) return;
    *handles++ = handle_of(index);
  }
}

bool is_preserved(const LibraryOption* options, void** values, unsigned count) {
  require(count == 0 || values != nullptr);
  const auto given = at(options, count);
  const auto found = std::ranges::find(given, LibraryOption::binary_is_preserved);
  return found != given.end() && values[found - given.begin()] != nullptr;
}

}  // namespace

Status cuModuleLoad(ModuleHandle* module, const char* path) noexcept {
  return load(module, 0, nullptr, nullptr, [&] { return units_in_file(path); });
}

Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned option_count, const JitOption* options,
                          void** values) noexcept {
  return load(module, option_count, options, values, [&] { return units_at(image); });
}

Status cuModuleLoadData(ModuleHandle* module, const void* image) noexcept {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}
Status cuModuleLoadFatBinary(ModuleHandle* module, const void* image) noexcept {
  return cuModuleLoadData(module, image);
}

Status cuModuleUnload(ModuleHandle module) noexcept {
  return with_module(module, [](Module& found) {
    require(found.library == nullptr, Status::not_permitted);
    refuse_if_unsafe_in_capture();
    Context& context = *found.context;
    unload(found);
    context.wait(context.busy.tickets());
  });
}

Status cuModuleGetLoadingMode(int* mode) noexcept {
  constexpr int lazy = 2;
  return with_driver([&] { at(mode) = lazy; });
}

Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) noexcept {
  return with_module(module,
                     [&](Module& found) { at(function) = found.function(found.code->kernel_named(name)).handle; });
}

Status cuModuleGetFunctionCount(unsigned* count, ModuleHandle module) noexcept {
  return with_module(module, [&](Module& found) { at(count) = static_cast<unsigned>(found.code->kernels.size()); });
}

Status cuModuleEnumerateFunctions(FunctionHandle* functions, unsigned capacity, ModuleHandle module) noexcept {
  return with_module(module, [&](Module& found) {
    enumerate(*found.code, functions, capacity, [&](std::uint32_t index) { return found.function(index).handle; });
  });
}

Status cuModuleGetGlobal_v2(DeviceAddress* address, std::size_t* bytes, ModuleHandle module,
                            const char* name) noexcept {
  return with_module(module, [&](Module& found) { found.find_variable(name, address, bytes); });
}

Status cuLibraryLoadData(LibraryHandle* library, const void* image, const JitOption* jit_options, void** jit_values,
                         unsigned jit_option_count, const LibraryOption* options, void** values,
                         unsigned option_count) noexcept {
  return with_driver([&] {
    require(library != nullptr && image != nullptr);
    const JitLogs logs(jit_option_count, jit_options, jit_values);
    Library loaded{.unread_image = image};
    if (!is_preserved(options, values, option_count)) loaded.read(logs);
    *library = publish(std::move(loaded)).handle;
  });
}

Status cuLibraryLoadFromFile(LibraryHandle* library, const char* path, const JitOption* jit_options, void** jit_values,
                             unsigned jit_option_count, const LibraryOption* /*options*/, void** /*values*/,
                             unsigned /*option_count*/) noexcept {
  return with_driver([&] {
    require(library != nullptr);
    const JitLogs logs(jit_option_count, jit_options, jit_values);
    *library = publish(Library{.code = std::make_shared<Code>(units_in_file(path), logs)}).handle;
  });
}

Status cuLibraryUnload(LibraryHandle library) noexcept {
  return with_driver([&] {
    auto& found = get<Library>(library);
    refuse_if_unsafe_in_capture();
    unload(found);
  });
}

Status cuLibraryGetKernel(FunctionHandle* kernel, LibraryHandle library, const char* name) noexcept {
  return with_library(library,
                      [&](Library& found) { at(kernel) = found.kernel(found.code->kernel_named(name)).handle; });
}

Status cuLibraryGetKernelCount(unsigned* count, LibraryHandle library) noexcept {
  return with_library(library, [&](Library& found) { at(count) = static_cast<unsigned>(found.code->kernels.size()); });
}

Status cuLibraryEnumerateKernels(FunctionHandle* kernels, unsigned capacity, LibraryHandle library) noexcept {
  return with_library(library, [&](Library& found) {
    enumerate(*found.code, kernels, capacity, [&](std::uint32_t index) { return found.kernel(index).handle; });
  });
}

Status cuLibraryGetModule(ModuleHandle* module, LibraryHandle library) noexcept {
  return with_context([&](Context& context) { at(module) = get<Library>(library).module_in(context).handle; });
}

Status cuLibraryGetGlobal(DeviceAddress* address, std::size_t* bytes, LibraryHandle library,
                          const char* name) noexcept {
  return with_context(
      [&](Context& context) { get<Library>(library).module_in(context).find_variable(name, address, bytes); });
}

Status cuLibraryGetManaged(DeviceAddress* address, std::size_t* bytes, LibraryHandle library,
                           const char* name) noexcept {
  return with_library(library, [&](Library& found) {
    require(found.code->is_managed(found.code->variable_named(name)), Status::not_found);
    // It is the same in every context, so any will do.
    found.module_in(*driver().device(0).primary).find_variable(name, address, bytes);
  });
}

}  // namespace warpemu::cuda
