// Turns a plain function of one lane's values into the computation of a whole warp.
//
// The function's parameters are the instruction's sources, and it returns the result, or a `std::pair` of two. Each
// is an integer, a float, a `bool` for a predicate, or a `numerics::Float16`. Modifiers that are not worth an
// instantiation of their own come in a first parameter, the *options*: any plain struct of up to eight bytes.
// If it has `is_default()`, a second and faster loop is compiled for its value-initialised state.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "isa/computation.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

template <class T>
using UnsignedLike = std::tuple_element_t<std::countr_zero(sizeof(T)), std::tuple<U8, U16, U32, U64>>;

template <class T>
constexpr T from_row(U64 bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return std::bit_cast<T>(static_cast<UnsignedLike<T>>(bits));
  }
}

template <class T>
constexpr U64 to_row(T value) {
  return std::bit_cast<UnsignedLike<T>>(value);
}

template <class Options = U64>
Computation with_options(WarpFunction function, Options options = {}) {
  static_assert(sizeof(Options) <= sizeof(U64) && std::is_trivially_copyable_v<Options>);
  Computation computation{function};
  std::memcpy(&computation.detail, &options, sizeof options);
  return computation;
}

template <class Options>
Options options_of(const WarpValues& values) {
  Options options;
  std::memcpy(static_cast<void*>(&options), &values.detail, sizeof options);
  return options;
}

namespace detail {

template <class Result, class... Parameters>
std::tuple<Parameters...> parameters_of(Result (*)(Parameters...));

/// Calls `Function` on one lane, with each source shifted right by `shift` first.
template <auto Function, std::size_t... Source, class... Options>
auto call(const Row* sources, unsigned lane, unsigned shift, std::index_sequence<Source...> /*rows*/,
          Options... options) {
  using Parameters = decltype(parameters_of(Function));
  return Function(options..., from_row<std::tuple_element_t<sizeof...(Options) + Source, Parameters>>(
                                  sources[Source][lane] >> shift)...);
}

/// Results go to local rows first: the compiler vectorises a loop only when it knows that they are no sources.
template <auto Function, bool Packed, class... Options>
void run(const WarpValues& values, Options... options) {
  constexpr std::make_index_sequence<std::tuple_size_v<decltype(parameters_of(Function))> - sizeof...(Options)> rows;
  constexpr bool two_results = requires { call<Function>(values.sources, 0, 0, rows, options...).second; };
  std::array<Row, two_results ? 2 : 1> results;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto result = call<Function>(values.sources, lane, 0, rows, options...);
    if constexpr (two_results) {
      results[0][lane] = to_row(result.first);
      results[1][lane] = to_row(result.second);
    } else if constexpr (Packed) {
      results[0][lane] = to_row(result) | to_row(call<Function>(values.sources, lane, 16, rows, options...)) << 16;
    } else {
      results[0][lane] = to_row(result);
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) values.results[i] = results[i];
}

template <auto Function, bool Packed, class... Options>
[[gnu::flatten]] void each_lane(const WarpValues& values) {
  run<Function, Packed>(values, options_of<Options>(values)...);
}

template <auto Function, bool Packed, class Options>
[[gnu::flatten]] void each_lane_by_default(const WarpValues& values) {
  run<Function, Packed>(values, Options{});
}

template <auto Function, bool Packed, class... Options>
Computation compute(Options... options) {
  if constexpr ((requires { options.is_default(); } || ...)) {
    if ((options.is_default() && ...)) return {each_lane_by_default<Function, Packed, Options...>};
  }
  return with_options(each_lane<Function, Packed, Options...>, options...);
}

}  // namespace detail

template <auto Function, class... Options>
Computation per_lane(Options... options) {
  return detail::compute<Function, false>(options...);
}

/// For packed types: applies a function of 16-bit values to the lower halves and to the upper ones.
template <auto Function, class... Options>
Computation per_half(Options... options) {
  return detail::compute<Function, true>(options...);
}

/// The selector of a form that has one meaning.
template <auto Function>
Computation simply(const Instruction& /*instruction*/) {
  return per_lane<Function>();
}

/// Calls `select` with a value of the C++ type that stands for an integer or bit type of 16 to 64 bits.
template <class Select>
Computation for_integer(Type type, Select select) {
  switch (bits_of(type)) {
    case 16: return is_signed(type) ? select(S16{}) : select(U16{});
    case 32: return is_signed(type) ? select(S32{}) : select(U32{});
    default: return is_signed(type) ? select(S64{}) : select(U64{});
  }
}

}  // namespace warpemu::isa::families
