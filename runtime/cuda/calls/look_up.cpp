// The calls that find other calls.
#include <string>
#include <string_view>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/exports/entry_points.hpp"
#include "runtime/cuda/guest/reports.hpp"

namespace warpemu::cuda {
namespace {

enum Outcome : std::uint8_t { found, no_such_name, version_too_old };

/// `cuMemcpyHtoD` for `cuMemcpyHtoD_v2_ptds`.
std::string_view base_of(std::string_view name) { return name.substr(0, name.find('_')); }

}  // namespace

/// By this name, commands that need a GPU tell the library from NVIDIA's.
extern "C" [[gnu::visibility("default")]] bool cuIsWarpemu() noexcept { return true; }

Status refuse_call(const char* name) noexcept {
  return guarded([&] { refuse_loudly(Status::not_supported, std::string(name) + " is not supported"); });
}

Status cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int* outcome) noexcept {
  constexpr std::uint64_t per_thread_default = 2;
  return guarded([&] {
    at(function) = nullptr;
    require(version <= driver_version && flags <= per_thread_default);
    const std::string_view wanted = &at(name);
    offer(outcome, no_such_name);
    const EntryPoint* best = nullptr;
    for (const EntryPoint& entry : entry_points()) {
      if (!entry.name.starts_with(wanted) || base_of(entry.name) != wanted) continue;
      offer(outcome, version_too_old);
      if (entry.since != 0 && entry.since <= version && (best == nullptr || entry.since > best->since)) best = &entry;
    }
    if (best == nullptr) return;
    // A call's variant follows it in the list.
    const bool has_variant = best != &entry_points().back() && best[1].since == 0;
    *function = reinterpret_cast<void*>(best[flags == per_thread_default && has_variant ? 1 : 0].function);
    offer(outcome, found);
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
