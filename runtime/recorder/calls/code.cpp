// The calls that load and link code, and find its kernels and variables.
#include <span>

#include "runtime/recorder/recorder.hpp"

namespace warpemu::cuda {
namespace {

using recorder::Catalogue;
using recorder::Code;
using recorder::note;
using recorder::noting;
using recorder::Recorder;

template <class Handle>
std::uintptr_t number_of(Handle handle) {
  return static_cast<std::uintptr_t>(handle);
}

void add(Catalogue& catalogue, ModuleHandle module, Code::Source source) {
  catalogue.loaded[number_of(module)] = std::make_shared<Code>(std::move(source), module, LibraryHandle::none);
}

void add(Catalogue& catalogue, LibraryHandle library, Code::Source source) {
  catalogue.loaded[number_of(library)] = std::make_shared<Code>(std::move(source), ModuleHandle::none, library);
}

template <class Handle>
Status loaded(Status status, const Handle* handle, const void* image) {
  return noting(status, [&](Recorder& state) { add(state.catalogue, *handle, state.catalogue.source_at(image)); });
}

template <class Handle>
Status loaded_file(Status status, const Handle* handle, const char* path) {
  return noting(status, [&](Recorder& state) { add(state.catalogue, *handle, Catalogue::source_in_file(path)); });
}

/// The last two name the driver's calls that count what `owner` has, and that name one of them.
template <class Owner>
Status enumerated(Status status, const FunctionHandle* handles, unsigned capacity, Owner owner, const char* counting,
                  const char* naming) {
  return noting(status, [&](Recorder& state) {
    const diff::Driver& driver = recorder::real_driver();
    unsigned count = 0;
    driver.check(recorder::pass_on<Status(unsigned*, Owner)>(counting, &count, owner), counting);
    for (const FunctionHandle handle : std::span(handles, std::min(count, capacity))) {
      const char* name = nullptr;
      driver.check(recorder::pass_on<decltype(cuFuncGetName)>(naming, &name, handle), naming);
      state.catalogue.add(handle, owner, name);
    }
  });
}

/// A pointer to a variable can reach any kernel. The recorder needs its size even where the program does not.
template <class Find>
Status finding_variable(const DeviceAddress* address, std::size_t* bytes, const char* name, bool is_managed,
                        const Find& find) {
  if (address == nullptr) return find(bytes);
  std::size_t size = 0;
  if (bytes == nullptr) bytes = &size;
  return noting(find(bytes), [&](Recorder& state) {
    if (*bytes != 0) state.memory.add({diff::Region::Kind::foreign, *address, *bytes, name, {}, nullptr, is_managed});
  });
}

}  // namespace

Status cuModuleLoad(ModuleHandle* module, const char* path) noexcept {
  return loaded_file(PASS_ON(cuModuleLoad, module, path), module, path);
}

Status cuModuleLoadData(ModuleHandle* module, const void* image) noexcept {
  return loaded(PASS_ON(cuModuleLoadData, module, image), module, image);
}

Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned option_count, const JitOption* options,
                          void** values) noexcept {
  return loaded(PASS_ON(cuModuleLoadDataEx, module, image, option_count, options, values), module, image);
}

Status cuModuleLoadFatBinary(ModuleHandle* module, const void* image) noexcept {
  return loaded(PASS_ON(cuModuleLoadFatBinary, module, image), module, image);
}

Status cuLibraryLoadData(LibraryHandle* library, const void* image, const JitOption* jit_options, void** jit_values,
                         unsigned jit_option_count, const LibraryOption* options, void** values,
                         unsigned option_count) noexcept {
  return loaded(PASS_ON(cuLibraryLoadData, library, image, jit_options, jit_values, jit_option_count, options, values,
                        option_count),
                library, image);
}

Status cuLibraryLoadFromFile(LibraryHandle* library, const char* path, const JitOption* jit_options, void** jit_values,
                             unsigned jit_option_count, const LibraryOption* options, void** values,
                             unsigned option_count) noexcept {
  return loaded_file(PASS_ON(cuLibraryLoadFromFile, library, path, jit_options, jit_values, jit_option_count, options,
                             values, option_count),
                     library, path);
}

Status cuModuleUnload(ModuleHandle module) noexcept {
  return noting(PASS_ON(cuModuleUnload, module), [&](Recorder& state) { state.catalogue.unload(number_of(module)); });
}

Status cuLibraryUnload(LibraryHandle library) noexcept {
  return noting(PASS_ON(cuLibraryUnload, library),
                [&](Recorder& state) { state.catalogue.unload(number_of(library)); });
}

Status cuLibraryGetModule(ModuleHandle* module, LibraryHandle library) noexcept {
  return noting(PASS_ON(cuLibraryGetModule, module, library), [&](Recorder& state) {
    state.catalogue.loaded[number_of(*module)] = state.catalogue.loaded[number_of(library)];
  });
}

Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) noexcept {
  return noting(PASS_ON(cuModuleGetFunction, function, module, name),
                [&](Recorder& state) { state.catalogue.add(*function, module, name); });
}

Status cuLibraryGetKernel(FunctionHandle* kernel, LibraryHandle library, const char* name) noexcept {
  return noting(PASS_ON(cuLibraryGetKernel, kernel, library, name),
                [&](Recorder& state) { state.catalogue.add(*kernel, library, name); });
}

Status cuKernelGetFunction(FunctionHandle* function, FunctionHandle kernel) noexcept {
  return noting(PASS_ON(cuKernelGetFunction, function, kernel),
                [&](Recorder& state) { state.catalogue.add_function_of(*function, kernel); });
}

Status cuModuleEnumerateFunctions(FunctionHandle* functions, unsigned capacity, ModuleHandle module) noexcept {
  return enumerated(PASS_ON(cuModuleEnumerateFunctions, functions, capacity, module), functions, capacity, module,
                    "cuModuleGetFunctionCount", "cuFuncGetName");
}

Status cuLibraryEnumerateKernels(FunctionHandle* kernels, unsigned capacity, LibraryHandle library) noexcept {
  return enumerated(PASS_ON(cuLibraryEnumerateKernels, kernels, capacity, library), kernels, capacity, library,
                    "cuLibraryGetKernelCount", "cuKernelGetName");
}

Status cuModuleGetGlobal_v2(DeviceAddress* address, std::size_t* bytes, ModuleHandle module,
                            const char* name) noexcept {
  return finding_variable(address, bytes, name, false, [&](std::size_t* size) {
    return PASS_ON(cuModuleGetGlobal_v2, address, size, module, name);
  });
}

Status cuLibraryGetGlobal(DeviceAddress* address, std::size_t* bytes, LibraryHandle library,
                          const char* name) noexcept {
  return finding_variable(address, bytes, name, false,
                          [&](std::size_t* size) { return PASS_ON(cuLibraryGetGlobal, address, size, library, name); });
}

Status cuLibraryGetManaged(DeviceAddress* address, std::size_t* bytes, LibraryHandle library,
                           const char* name) noexcept {
  return finding_variable(address, bytes, name, true, [&](std::size_t* size) {
    return PASS_ON(cuLibraryGetManaged, address, size, library, name);
  });
}

Status cuLinkAddData_v2(LinkHandle link, InputType type, const void* data, std::size_t bytes, const char* name,
                        unsigned option_count, const JitOption* options, void** values) noexcept {
  return noting(
      PASS_ON(cuLinkAddData_v2, link, type, data, bytes, name, option_count, options, values), [&](Recorder& state) {
        std::string_view input(static_cast<const char*>(data), bytes);
        if (type == InputType::ptx) input = bytes == 0 ? input.data() : input.substr(0, input.find('\0'));
        state.catalogue.links[link].push_back(Catalogue::source_in(std::string(input), name != nullptr ? name : ""));
      });
}

Status cuLinkAddFile_v2(LinkHandle link, InputType type, const char* path, unsigned option_count,
                        const JitOption* options, void** values) noexcept {
  return noting(PASS_ON(cuLinkAddFile_v2, link, type, path, option_count, options, values),
                [&](Recorder& state) { state.catalogue.links[link].push_back(Catalogue::source_in_file(path)); });
}

Status cuLinkComplete(LinkHandle link, void** image, std::size_t* bytes) noexcept {
  std::size_t size = 0;
  if (bytes == nullptr) bytes = &size;
  return noting(PASS_ON(cuLinkComplete, link, image, bytes), [&](Recorder& state) {
    state.catalogue.complete_link(link, {static_cast<const char*>(*image), *bytes});
  });
}

Status cuLinkDestroy(LinkHandle link) noexcept {
  note([&](Recorder& state) { state.catalogue.links.erase(link); });
  return PASS_ON(cuLinkDestroy, link);
}

}  // namespace warpemu::cuda
