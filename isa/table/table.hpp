// Looks instructions up in the table. A mnemonic's notation is parsed when it is first asked for, and an opcode is
// matched once. Everything returned lives for ever, and any thread may call.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "isa/modifiers.hpp"
#include "isa/table/pattern.hpp"

namespace warpemu::isa {

/// The newest architecture whose instructions warpemu runs. The table lists later ones only to name them.
inline constexpr unsigned newest_architecture = 90;

/// Every mnemonic once, in the table's order.
[[nodiscard]] Words mnemonics();

/// The forms of a mnemonic in the table's order; none for an unknown one.
[[nodiscard]] std::span<const Pattern> patterns_of(std::string_view mnemonic);

/// How some modifiers fill the slots of a pattern.
struct Fit {
  /// The word in each slot, from the table's own text, or an empty view.
  Words filled;
  /// The words that found no slot.
  Words extra;
  /// The slots that must not stay empty, and did.
  std::vector<const Slot*> missing;
};

[[nodiscard]] Fit fit(const Pattern& pattern, std::span<const std::string_view> words);

/// A form that an opcode fits, with all that follows from the opcode worked out.
struct Match {
  const Pattern* pattern = nullptr;
  Modifiers modifiers;
  /// An operand that the modifiers rule out is `optional` and takes nothing: see `is_ruled_out`.
  std::vector<OperandRule> operands;
  /// The clauses that these modifiers bring into force.
  std::vector<const Need*> needs;
};

[[nodiscard]] inline bool is_ruled_out(const OperandRule& rule) { return rule.optional && !rule.only_with.empty(); }

/// The forms that a mnemonic with its modifiers fits, such as `ld.global.f32`. Operands decide between them.
[[nodiscard]] std::span<const Match> matches_of(std::string_view opcode);

}  // namespace warpemu::isa
