// Every name that the library exports, for `cuGetProcAddress`.
#pragma once

#include <span>
#include <string_view>

namespace warpemu::cuda {

enum class Status : int;

struct EntryPoint {
  std::string_view name;
  /// The version of CUDA that brought it, or 0 for a variant with a per-thread default stream.
  int since;
  void (*function)();
};

[[nodiscard]] std::span<const EntryPoint> entry_points();

/// All that a call does which is not supported.
[[nodiscard]] Status refuse_call(const char* name) noexcept;

}  // namespace warpemu::cuda
