// What `atom` and `red` leave in memory. The rules for subnormals and NaNs were measured on an H100.
#include <type_traits>

#include "isa/computation.hpp"
#include "isa/families/per_lane.hpp"
#include "isa/lane/floating.hpp"
#include "isa/lane/integer.hpp"
#include "isa/numerics/formats.hpp"

namespace warpemu::isa {
namespace {

using families::from_row, families::to_row;
using families::U16, families::U32, families::U64;

template <class T, T (*Combine)(T, T)>
U64 update(U64 old, U64 b, U64 /*c*/) {
  return to_row(Combine(from_row<T>(old), from_row<T>(b)));
}

template <class U>
U64 compare_and_swap(U64 old, U64 b, U64 c) {
  return static_cast<U>(static_cast<U>(old) == static_cast<U>(b) ? c : old);
}

template <class U>
U replace(U /*old*/, U b) {
  return b;
}

U32 increment(U32 old, U32 limit) { return old >= limit ? 0 : old + 1; }
U32 decrement(U32 old, U32 limit) { return old == 0 || old > limit ? limit : old - 1; }

/// The adder in front of global memory passes a NaN on as it is, even a signalling one.
double add_in_global(double old, double b) {
  if (lane::is_nan(b)) return b;
  return lane::is_nan(old) ? old : lane::fadd(old, b);
}

template <numerics::Format F, float (*Combine)(float, float)>
U16 on_half(U16 old, U16 b) {
  return static_cast<U16>(encode(F, Combine(decode(F, old), decode(F, b))));
}

template <U16 (*Combine)(U16, U16)>
U32 on_pair(U32 old, U32 b) {
  return U32{Combine(old >> 16, b >> 16)} << 16 | Combine(old & 0xffff, b & 0xffff);
}

template <float (*Combine)(float, float)>
AtomicFunction for_half(Type type) {
  switch (type) {
    case Type::f16: return update<U16, on_half<numerics::f16, Combine>>;
    case Type::bf16: return update<U16, on_half<numerics::bf16, Combine>>;
    case Type::f16x2: return update<U32, on_pair<on_half<numerics::f16, Combine>>>;
    default: return update<U32, on_pair<on_half<numerics::bf16, Combine>>>;
  }
}

AtomicFunction for_float(const Modifiers& modifiers, Space space) {
  const bool global = space == Space::global;
  if (modifiers.type() == Type::f32) return global ? update<float, lane::fadd_ftz> : update<float, lane::fadd>;
  if (modifiers.type() == Type::f64) return global ? update<double, add_in_global> : update<double, lane::fadd>;
  if (modifiers.has("min")) return for_half<lane::fmin>(modifiers.type());
  if (modifiers.has("max")) return for_half<lane::fmax>(modifiers.type());
  return for_half<lane::fadd>(modifiers.type());
}

template <class U>
AtomicFunction for_integer(const Modifiers& modifiers) {
  using S = std::make_signed_t<U>;
  const bool sign = is_signed(modifiers.type());
  if (modifiers.has("add")) return update<U, lane::add>;
  if (modifiers.has("min")) return sign ? update<S, lane::min> : update<U, lane::min>;
  if (modifiers.has("max")) return sign ? update<S, lane::max> : update<U, lane::max>;
  if (modifiers.has("and")) return update<U, lane::bit_and>;
  if (modifiers.has("or")) return update<U, lane::bit_or>;
  if (modifiers.has("xor")) return update<U, lane::bit_xor>;
  if (modifiers.has("inc")) return update<U32, increment>;
  if (modifiers.has("dec")) return update<U32, decrement>;
  return modifiers.has("cas") ? compare_and_swap<U> : update<U, replace>;
}

}  // namespace

AtomicFunction atomic_function(const Modifiers& modifiers, Space space) {
  if (is_float(modifiers.type())) return for_float(modifiers, space);
  switch (bits_of(modifiers.type())) {
    case 16: return for_integer<U16>(modifiers);
    case 32: return for_integer<U32>(modifiers);
    default: return for_integer<U64>(modifiers);
  }
}

}  // namespace warpemu::isa
