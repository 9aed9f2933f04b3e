// Modules, libraries and linking.
#pragma once

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {

/// The options that give something back. The others tune a GPU's compiler, and cannot change a result.
enum class JitOption : int { wall_time = 2, info_log = 3, info_log_bytes = 4, error_log = 5, error_log_bytes = 6 };

/// With `binary_is_preserved`, the image stays where it is, and is not looked at until something of it is needed.
enum class LibraryOption : int { host_function_table = 0, binary_is_preserved = 1 };

enum class InputType : int { cubin = 0, ptx = 1, fat_binary = 2, object = 3, library = 4, nvvm = 5 };

#pragma GCC visibility push(default)
extern "C" {

Status cuModuleLoad(ModuleHandle* module, const char* path) noexcept;
Status cuModuleLoadData(ModuleHandle* module, const void* image) noexcept;
Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned option_count, const JitOption* options,
                          void** values) noexcept;
Status cuModuleLoadFatBinary(ModuleHandle* module, const void* image) noexcept;
Status cuModuleUnload(ModuleHandle module) noexcept;
Status cuModuleGetLoadingMode(int* mode) noexcept;
Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) noexcept;
Status cuModuleGetFunctionCount(unsigned* count, ModuleHandle module) noexcept;
Status cuModuleEnumerateFunctions(FunctionHandle* functions, unsigned capacity, ModuleHandle module) noexcept;
Status cuModuleGetGlobal_v2(DeviceAddress* address, std::size_t* bytes, ModuleHandle module, const char* name) noexcept;

Status cuLibraryLoadData(LibraryHandle* library, const void* image, const JitOption* jit_options, void** jit_values,
                         unsigned jit_option_count, const LibraryOption* options, void** values,
                         unsigned option_count) noexcept;
Status cuLibraryLoadFromFile(LibraryHandle* library, const char* path, const JitOption* jit_options, void** jit_values,
                             unsigned jit_option_count, const LibraryOption* options, void** values,
                             unsigned option_count) noexcept;
Status cuLibraryUnload(LibraryHandle library) noexcept;
Status cuLibraryGetKernel(FunctionHandle* kernel, LibraryHandle library, const char* name) noexcept;
Status cuLibraryGetKernelCount(unsigned* count, LibraryHandle library) noexcept;
Status cuLibraryEnumerateKernels(FunctionHandle* kernels, unsigned capacity, LibraryHandle library) noexcept;
Status cuLibraryGetModule(ModuleHandle* module, LibraryHandle library) noexcept;
Status cuLibraryGetGlobal(DeviceAddress* address, std::size_t* bytes, LibraryHandle library, const char* name) noexcept;
Status cuLibraryGetManaged(DeviceAddress* address, std::size_t* bytes, LibraryHandle library,
                           const char* name) noexcept;

Status cuLinkCreate_v2(unsigned option_count, const JitOption* options, void** values, LinkHandle* link) noexcept;
Status cuLinkAddData_v2(LinkHandle link, InputType type, const void* data, std::size_t bytes, const char* name,
                        unsigned option_count, const JitOption* options, void** values) noexcept;
Status cuLinkAddFile_v2(LinkHandle link, InputType type, const char* path, unsigned option_count,
                        const JitOption* options, void** values) noexcept;
Status cuLinkComplete(LinkHandle link, void** image, std::size_t* bytes) noexcept;
Status cuLinkDestroy(LinkHandle link) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
