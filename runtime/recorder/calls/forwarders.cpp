// Defines every name in names.def to pass its arguments on. The calls that the recorder must see override these.
//
// This file sees no declarations. The x86-64 calling convention lets a function pass on arguments that it was not
// given, so one signature with more integers and more floats than any call has serves for all.
#include <cstdint>
#include <string_view>

#include "runtime/cuda/exports/entry_points.hpp"
#include "runtime/recorder/held_output.hpp"

#define PARAMETERS                                                                                                \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m, Word n, \
      Word o, Word p, double x, double y
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, x, y
#define EXPORT extern "C" [[gnu::visibility("default")]]

namespace warpemu::cuda::recorder {

void* find_real(const char* name) noexcept;

namespace untyped {

using Word = std::uintptr_t;

constexpr Status not_supported{801};

constexpr bool is_blocking_copy(std::string_view name) {
  return name.starts_with("cuMemcpy") && name.find("Async") == std::string_view::npos;
}

#define FORWARD(name)                                                              \
  EXPORT [[gnu::weak]] Status name(PARAMETERS) {                                   \
    static auto* const real = reinterpret_cast<decltype(name)*>(find_real(#name)); \
    if constexpr (is_blocking_copy(#name)) release_output();                       \
    return real != nullptr ? real(ARGUMENTS) : not_supported;                      \
  }
#define CALL(name, since) FORWARD(name)
#define ALIAS(name, since, target) \
  EXPORT Status name(PARAMETERS) { return target(ARGUMENTS); }
#define PER_THREAD(name, suffix) FORWARD(name##suffix)
#include "runtime/cuda/exports/entry_table.inc"

}  // namespace untyped
}  // namespace warpemu::cuda::recorder

std::span<const warpemu::cuda::EntryPoint> warpemu::cuda::entry_points() { return recorder::untyped::entry_table; }
