// Every name that the library exports, for `cuGetProcAddress`.
#pragma once

#include <cstdint>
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

/// The flag of `cuGetProcAddress` that asks for the variant with a per-thread default stream.
inline constexpr std::uint64_t per_thread_default = 2;

struct Choice {
  const EntryPoint* entry = nullptr;
  /// Whether any version has the name.
  bool is_known = false;
};

/// The variant of a call that a version of CUDA means by its plain name.
[[nodiscard]] Choice choose_entry_point(std::string_view name, int version, std::uint64_t flags);

/// All that a call does which is not supported.
[[nodiscard]] Status refuse_call(const char* name) noexcept;

}  // namespace warpemu::cuda
