// The ways from the Runtime API to the Driver API: versions, entry points and libraries.
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/modules.hpp"
#include "runtime/cudart/exports.hpp"
#include "runtime/cudart/version.hpp"

namespace warpemu::cudart {
namespace {

Status get_entry_point_of_version(const char* name, void** function, int version, std::uint64_t flags, int* outcome,
                                  DefaultStream stream) {
  constexpr std::uint64_t per_thread_names = 2;
  if (flags == 0 && stream.is_per_thread) flags = per_thread_names;
  const Status status = cuGetProcAddress_v2(name, function, version, flags, outcome);
  // A null function says that the name is unknown.
  return status == Status::not_found ? Status::success : status;
}

Status get_entry_point(const char* name, void** function, std::uint64_t flags, int* outcome, DefaultStream stream) {
  return get_entry_point_of_version(name, function, runtime_version, flags, outcome, stream);
}

}  // namespace

// These two answer even where the emulator cannot start.
EXPORTED Status cudaDriverGetVersion(int* version) noexcept { return remember(cuDriverGetVersion(version)); }

EXPORTED Status cudaRuntimeGetVersion(int* version) noexcept {
  if (!version) return remember(Status::invalid_value);
  *version = runtime_version;
  return Status::success;
}

EXPORT_WITHOUT_CONTEXT(cudaGetDriverEntryPoint, get_entry_point);
EXPORT_AS(cudaGetDriverEntryPoint_ptsz, get_entry_point, without_context | per_thread);
EXPORT_WITHOUT_CONTEXT(cudaGetDriverEntryPointByVersion, get_entry_point_of_version);
EXPORT_AS(cudaGetDriverEntryPointByVersion_ptsz, get_entry_point_of_version, without_context | per_thread);

EXPORT(cudaLibraryLoadData, cuLibraryLoadData);
EXPORT(cudaLibraryLoadFromFile, cuLibraryLoadFromFile);
EXPORT(cudaLibraryUnload, cuLibraryUnload);
EXPORT(cudaLibraryGetKernel, cuLibraryGetKernel);
EXPORT(cudaLibraryGetKernelCount, cuLibraryGetKernelCount);
EXPORT(cudaLibraryEnumerateKernels, cuLibraryEnumerateKernels);
EXPORT(cudaLibraryGetGlobal, cuLibraryGetGlobal);
EXPORT(cudaLibraryGetManaged, cuLibraryGetManaged);

}  // namespace warpemu::cudart
