// The dotted words that follow an instruction's mnemonic.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "isa/types.hpp"

namespace warpemu::isa {

/// `.rni` and its kin round in the same directions as `.rn` and its kin, and set `Modifiers::to_integral`.
enum class Rounding : std::uint8_t { none, rn, rz, rm, rp, rna };

/// `.lo`, `.ls`, `.hi` and `.hs` are decoded as `lt`, `le`, `gt` and `ge`: the type already says unsigned.
enum class Compare : std::uint8_t { none, eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan };

/// Words that many instructions share are decoded into fields; any word can be asked for by name.
struct Modifiers {
  /// Every word as written, without its dot. They point into the instruction table, which lives for ever.
  std::vector<std::string_view> words;
  /// The types in the order written: `cvt.f32.s32` has f32, s32, none, none.
  std::array<Type, 4> types{};
  /// The first state space written.
  Space space = Space::generic;
  Rounding rounding = Rounding::none;
  Compare compare = Compare::none;
  /// 2, 4 or 8 under `.v2`, `.v4` or `.v8`.
  std::uint8_t vector = 1;
  bool to_integral = false;
  bool ftz = false;
  bool sat = false;

  [[nodiscard]] Type type() const { return types[0]; }
  /// A search by name: for choosing an implementation, not for use in one.
  [[nodiscard]] bool has(std::string_view word) const { return std::ranges::find(words, word) != words.end(); }
};

}  // namespace warpemu::isa
