// PTX's fundamental types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpemu::isa {

// clang-format off
enum class Type : std::uint8_t {
  none, pred,
  b1, b8, b16, b32, b64, b128,
  u2, u4, u8, u16, u32, u64, u16x2,
  s2, s4, s8, s16, s32, s64, s16x2,
  f16, f16x2, bf16, bf16x2, tf32, f32, f32x2, f64, e4m3, e4m3x2, e5m2, e5m2x2,
  texref, samplerref, surfref,
};
// clang-format on

enum class TypeKind : std::uint8_t { none, predicate, bits, unsigned_integer, signed_integer, floating, opaque };

[[nodiscard]] TypeKind kind_of(Type type);
/// The width of the whole value: 32 for `f16x2`, 1 for `pred`, 64 for the handle of an opaque type.
[[nodiscard]] unsigned bits_of(Type type);
[[nodiscard]] inline unsigned bytes_of(Type type) { return (bits_of(type) + 7) / 8; }
[[nodiscard]] inline bool is_signed(Type type) { return kind_of(type) == TypeKind::signed_integer; }
[[nodiscard]] inline bool is_float(Type type) { return kind_of(type) == TypeKind::floating; }
/// The name without its dot.
[[nodiscard]] std::string_view name_of(Type type);
[[nodiscard]] std::optional<Type> type_named(std::string_view name);

/// `shared` is also spelled `shared::cta`; `param` is also `param::entry` and `param::func`.
enum class Space : std::uint8_t { generic, reg, global, constant, shared, shared_cluster, local, param, tex };

/// The name without its dot.
[[nodiscard]] std::string_view name_of(Space space);
[[nodiscard]] std::optional<Space> space_named(std::string_view name);

}  // namespace warpemu::isa
