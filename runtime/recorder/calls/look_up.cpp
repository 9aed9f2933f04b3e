// The calls that find other calls, which must find the recorder's.
#include "runtime/cuda/exports/entry_points.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda {
namespace {

constexpr int newest_known_version = 13000;

/// A variant that is newer than those known here has a signature of its own, and stays the driver's.
Status interpose(Status status, const char* name, void** function, int version, std::uint64_t flags) {
  if (status != Status::success || *function == nullptr) return status;
  void* known = *function;
  if (version > newest_known_version) PASS_ON(cuGetProcAddress, name, &known, newest_known_version, flags);
  const EntryPoint* const own = choose_entry_point(name, version, flags).entry;
  if (own != nullptr && known == *function) *function = reinterpret_cast<void*>(own->function);
  return status;
}

}  // namespace

/// By this name, commands that need a GPU tell the library from NVIDIA's.
extern "C" [[gnu::visibility("default")]] bool cuIsWarpemu() noexcept {
  return recorder::find_real("cuIsWarpemu") != nullptr;
}

Status cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int* outcome) noexcept {
  return interpose(PASS_ON(cuGetProcAddress_v2, name, function, version, flags, outcome), name, function, version,
                   flags);
}

Status cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) noexcept {
  return interpose(PASS_ON(cuGetProcAddress, name, function, version, flags), name, function, version, flags);
}

}  // namespace warpemu::cuda
