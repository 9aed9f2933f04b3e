// The calls that find other calls.
#include <string>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/exports/entry_points.hpp"
#include "runtime/cuda/guest/reports.hpp"

namespace warpemu::cuda {
namespace {

enum Outcome : std::uint8_t { found, no_such_name, version_too_old };

}  // namespace

/// By this name, commands that need a GPU tell the library from NVIDIA's.
extern "C" [[gnu::visibility("default")]] bool cuIsWarpemu() noexcept { return true; }

Status refuse_call(const char* name) noexcept {
  return guarded([&] { refuse_loudly(Status::not_supported, std::string(name) + " is not supported"); });
}

Status cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int* outcome) noexcept {
  return guarded([&] {
    at(function) = nullptr;
    require(version <= driver_version && flags <= per_thread_default);
    const Choice choice = choose_entry_point(&at(name), version, flags);
    if (choice.entry != nullptr) *function = reinterpret_cast<void*>(choice.entry->function);
    offer(outcome, choice.entry != nullptr ? found : choice.is_known ? version_too_old : no_such_name);
  });
}

Status cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) noexcept {
  const Status status = cuGetProcAddress_v2(name, function, version, flags, nullptr);
  return status == Status::success && *function == nullptr ? Status::not_found : status;
}

Status cuGetExportTable(const void** table, const void* /*id*/) noexcept {
  offer(table, nullptr);
  std::ignore = guarded([caller = __builtin_return_address(0)] { explain_private_tables(caller); });
  return Status::not_supported;
}

}  // namespace warpemu::cuda
