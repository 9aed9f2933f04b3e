// What all parts of the CUDA Driver API share. This folder declares that API, so that building needs no CUDA toolkit:
// the names of functions, the numbers and the layouts are CUDA's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpemu::cuda {

enum class Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  deinitialized = 4,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  uncorrectable_ecc = 214,
  unsupported_limit = 215,
  peer_access_unsupported = 217,
  invalid_ptx = 218,
  unsupported_ptx_version = 222,
  file_not_found = 301,
  operating_system = 304,
  invalid_handle = 400,
  illegal_state = 401,
  lossy_query = 402,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  peer_access_already_enabled = 704,
  peer_access_not_enabled = 705,
  primary_context_active = 708,
  context_is_destroyed = 709,
  assertion = 710,
  host_memory_already_registered = 712,
  host_memory_not_registered = 713,
  illegal_instruction = 715,
  misaligned_address = 716,
  launch_failed = 719,
  cooperative_launch_too_large = 720,
  not_permitted = 800,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  capture_wrong_thread = 908,
  graph_update_failure = 910,
  invalid_cluster_size = 912,
  unknown = 999,
};

using DeviceAddress = std::uint64_t;
using Dimensions = std::array<std::uint32_t, 3>;
using HostCallback = void (*)(void* data);

// CUDA's opaque pointers. Ours are numbers that are never used twice, so a stale handle is always recognised.
enum class ContextHandle : std::uintptr_t { none = 0 };
enum class ModuleHandle : std::uintptr_t { none = 0 };
enum class LibraryHandle : std::uintptr_t { none = 0 };
enum class LinkHandle : std::uintptr_t { none = 0 };
/// A `CUfunction` or a `CUkernel`. Every call takes either: a library's kernel stands for its function in the context.
enum class FunctionHandle : std::uintptr_t { none = 0 };
enum class StreamHandle : std::uintptr_t { implicit = 0, legacy = 1, per_thread = 2 };
enum class EventHandle : std::uintptr_t { none = 0 };
enum class PoolHandle : std::uintptr_t { none = 0 };
enum class ArrayHandle : std::uintptr_t { none = 0 };
enum class GraphHandle : std::uintptr_t { none = 0 };
enum class NodeHandle : std::uintptr_t { none = 0 };
enum class GraphExecHandle : std::uintptr_t { none = 0 };
enum class UserObjectHandle : std::uintptr_t { none = 0 };

enum class MemoryType : int { none = 0, host = 1, device = 2, array = 3, unified = 4 };

struct Location {
  enum class Type : int { none = 0, device = 1, host = 2, host_numa = 3, current_host_numa = 4 };

  bool operator==(const Location&) const = default;

  Type type;
  int id;
};

#pragma GCC visibility push(default)
extern "C" {

Status cuGetErrorName(Status status, const char** name) noexcept;
Status cuGetErrorString(Status status, const char** description) noexcept;
Status cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) noexcept;
Status cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int* outcome) noexcept;
Status cuGetExportTable(const void** table, const void* id) noexcept;
}
#pragma GCC visibility pop

}  // namespace warpemu::cuda
