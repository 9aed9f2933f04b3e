#include "runtime/diff/fuzz/miscompiled.hpp"

namespace warpemu::diff {
namespace {

using isa::Type;

bool is(const isa::Match& match, std::string_view mnemonic) { return match.pattern->form->mnemonic == mnemonic; }

}  // namespace

bool is_miscompiled(const isa::Match& match, std::string_view text) {
  const isa::Modifiers& modifiers = match.modifiers;
  const Type type = modifiers.type();
  if (is(match, "fma") && (type == Type::bf16 || type == Type::bf16x2)) return modifiers.rounding != isa::Rounding::rn;
  if (is(match, "madc") && modifiers.has("hi")) return modifiers.sat || isa::bits_of(type) == 16;
  // It takes this selector for a type.
  return text.find(".b1024") != std::string_view::npos;
}

bool loses_its_guard(const isa::Match& match) {
  const auto is_word = [](Type type) {
    return isa::bits_of(type) >= 32 && type != Type::f16x2 && type != Type::bf16x2;
  };
  return is(match, "testp") ||
         (is(match, "set") && !(is_word(match.modifiers.types[0]) && is_word(match.modifiers.types[1])));
}

bool moves_under_full_mask(const isa::Match& match) {
  return is(match, "vote") && match.modifiers.type() == Type::pred;
}

bool mishandles_least_number(const isa::Match& match) {
  return (is(match, "neg") || is(match, "abs")) && match.modifiers.type() == Type::s16;
}

std::optional<unsigned> largest_constant(const isa::Match& match, const isa::OperandRule& operand) {
  const unsigned bits = isa::bits_of(match.modifiers.type());
  // A field must lie within the word.
  if ((is(match, "bfe") || is(match, "bfi")) && !operand.ranges.empty()) return bits / 2;
  if ((is(match, "shl") || is(match, "shr")) && operand.name == "b") return bits + 8;
  return std::nullopt;
}

}  // namespace warpemu::diff
