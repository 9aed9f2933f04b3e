// Moving whole rows of registers. Here and in the other hot headers, `Cpu` describes a CPU level:
//
//     using Words = ...;                        // its widest vector of 32-bit lanes
//     static unsigned word_signs(Words);        // the top bit of each lane
//     static unsigned doubleword_signs(Words);  // the top bit of each pair of lanes
//     static bool is_zero(Words);
//
// Every function takes `Cpu`, whether it needs it or not, so that each level has a copy of its own.
#pragma once

#include "emulator/interpreter/hot/prelude.hpp"

namespace warpemu::emulator::hot {

/// What holds a value of type `T` in a register.
template <class T>
using Slot = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class S>
struct alignas(64) Lanes {
  S of[warp_size];
};

template <class Cpu>
struct Rows {
  using Words = typename Cpu::Words;

  template <class S>
  static constexpr unsigned lanes_per_vector = sizeof(Words) / sizeof(S);

  template <class T>
  [[gnu::always_inline]] static T from_slot(Slot<T> bits) {
    if constexpr (std::is_floating_point_v<T>) {
      return __builtin_bit_cast(T, bits);
    } else {
      return static_cast<T>(bits);
    }
  }

  /// A narrow integer is extended by its sign.
  template <class T>
  [[gnu::always_inline]] static Slot<T> to_slot(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return __builtin_bit_cast(Slot<T>, value);
    } else {
      return static_cast<Slot<T>>(value);
    }
  }

  [[gnu::always_inline]] static Words load(const void* from) {
    Words words;
    __builtin_memcpy(&words, from, sizeof words);
    return words;
  }

  [[gnu::always_inline]] static void store(void* to, Words words) { __builtin_memcpy(to, &words, sizeof words); }

  /// In whole vectors: a later wide load would stall on narrower stores.
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void copy(void* to, const void* from) {
    for (std::size_t i = 0; i < Bytes; i += sizeof(Words)) {
      store(static_cast<std::byte*>(to) + i, load(static_cast<const std::byte*>(from) + i));
    }
  }

  /// `to[lane] = lanes has lane ? chosen[lane] : others[lane]`
  template <class S>
  [[gnu::always_inline]] static void merge(S* to, const S* chosen, const S* others, LaneMask lanes) {
    static constexpr auto bit_of_word = [] {
      std::array<std::uint32_t, warp_size * sizeof(S) / sizeof(std::uint32_t)> bits{};
      for (unsigned i = 0; i < bits.size(); ++i) bits[i] = lane_bit(i * sizeof(std::uint32_t) / sizeof(S));
      return bits;
    }();
    for (unsigned i = 0; i < warp_size; i += lanes_per_vector<S>) {
      const Words bits = load(&bit_of_word[i * sizeof(S) / sizeof(std::uint32_t)]);
      store(to + i, (bits & lanes) == bits ? load(chosen + i) : load(others + i));
    }
  }

  template <class S>
  [[gnu::always_inline]] static void write(S* to, const Lanes<S>& values, LaneMask lanes) {
    if (lanes == all_lanes) [[likely]] {
      copy<sizeof values>(to, values.of);
    } else {
      merge(to, values.of, to, lanes);
    }
  }

  /// The lanes whose top bit is set.
  template <class S>
  [[gnu::always_inline]] static LaneMask signs(const Lanes<S>& values) {
    LaneMask mask = 0;
    for (unsigned i = 0; i < warp_size; i += lanes_per_vector<S>) {
      const Words words = load(values.of + i);
      mask |= (sizeof(S) == 8 ? Cpu::doubleword_signs(words) : Cpu::word_signs(words)) << i;
    }
    return mask;
  }

  [[gnu::always_inline]] static void write_predicate(std::byte* place, LaneMask holds, LaneMask lanes) {
    LaneMask& predicate = *reinterpret_cast<LaneMask*>(place);
    predicate = isa::lane::blend(lanes, holds, predicate);
  }

  static void copy_words(std::uint32_t* to, const std::uint32_t* from, LaneMask lanes) {
    write(to, *reinterpret_cast<const Lanes<std::uint32_t>*>(from), lanes);
  }

  static void read_row(const std::byte* place, ir::Width width, isa::Row& into) {
    if (width == ir::Width::doubleword) return copy<sizeof into>(into.data(), place);
    const auto* __restrict words = reinterpret_cast<const std::uint32_t*>(place);
    if (width == ir::Width::word) {
      for (unsigned i = 0; i < warp_size; ++i) into[i] = words[i];
    } else {
      for (std::uint64_t i = 0; i < warp_size; ++i) into[i] = std::uint64_t{words[0]} >> i & 1;
    }
  }

  static void write_row(std::byte* place, ir::Width width, const isa::Row& from, LaneMask lanes) {
    if (width == ir::Width::doubleword) {
      auto* doublewords = reinterpret_cast<std::uint64_t*>(place);
      return merge(doublewords, from.data(), doublewords, lanes);
    }
    Lanes<std::uint32_t> words;
    const unsigned shift = width == ir::Width::predicate ? 31 : 0;
    for (unsigned i = 0; i < warp_size; ++i) words.of[i] = static_cast<std::uint32_t>(from[i]) << shift;
    if (width == ir::Width::predicate) return write_predicate(place, signs(words), lanes);
    write(reinterpret_cast<std::uint32_t*>(place), words, lanes);
  }
};

}  // namespace warpemu::emulator::hot
