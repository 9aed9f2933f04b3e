#include "runtime/diff/fuzz/instructions.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "isa/table/table.hpp"
#include "runtime/diff/fuzz/miscompiled.hpp"
#include "runtime/diff/fuzz/program.hpp"
#include "runtime/diff/fuzz/values.hpp"

namespace warpemu::diff {
namespace {

using isa::OperandRule;
using isa::Type;
/// The forms of one page of the reference, so that an instruction with many forms is no likelier than another.
using Forms = std::vector<const isa::Pattern*>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_scalar(const OperandRule& rule) {
  if (rule.shape == OperandRule::Shape::pair) return true;
  return rule.shape == OperandRule::Shape::value && rule.length == OperandRule::Length::scalar && !rule.pointer;
}

std::vector<Forms> pages_where(bool (*wanted)(const isa::Form& form)) {
  std::vector<Forms> pages;
  for (const std::string_view mnemonic : isa::mnemonics()) {
    for (const isa::Pattern& pattern : isa::patterns_of(mnemonic)) {
      // PTX leaves open which lane is elected, and the bits of a policy.
      if (pattern.form->select == nullptr || is_among(mnemonic, {"elect", "createpolicy"})) continue;
      if (!wanted(*pattern.form) || !std::ranges::all_of(pattern.operands, is_scalar)) continue;
      if (pages.empty() || pages.back().front()->page != pattern.page) pages.emplace_back();
      pages.back().push_back(&pattern);
    }
  }
  return pages;
}

unsigned register_bits(Type type) { return type == Type::pred ? 1 : std::max(16U, isa::bits_of(type)); }

/// PTX leaves a NaN's bits open, and a GPU's optimiser does change them. This also keeps a product out of an `fma`.
std::string with_one_nan(const std::string& name, Type type) {
  if (type == Type::f16x2 || type == Type::bf16x2) {
    return fmt::format("set.nan.u32.{1} %t0, {0}, {0};\nor.b32 {0}, {0}, %t0;\n", name, isa::name_of(type));
  }
  if (!isa::is_float(type) || type == Type::e4m3x2 || type == Type::e5m2x2) return {};
  return fmt::format("setp.nan.{1} %tp, {0}, {0};\nselp.b{2} {0}, -1, {0}, %tp;\n", name,
                     isa::name_of(type == Type::tf32 ? Type::f32 : type), isa::bits_of(type));
}

class Writer {
 public:
  Writer(Dice& dice, const isa::Match& match, std::string_view members)
      : dice_(dice), match_(match), form_(*match.pattern->form), members_(members) {}

  Computation write(const std::string& opcode) && {
    std::string operands;
    for (const OperandRule& rule : match_.operands) {
      if (is_ruled_out(rule) || (rule.optional && dice_.one_in(2))) continue;
      operands += (operands.empty() ? "" : ", ") + operand(rule);
    }
    const bool writes_carry = match_.modifiers.has("cc");
    const std::string_view chain = form_.mnemonic.starts_with("sub") ? "sub" : "add";
    if (form_.reads_carry) before_ += fmt::format("{}.cc.u32 %t3, {};\n", chain, two_words());
    if (writes_carry) after_ += fmt::format("{}c.u32 {}, 0;\n", chain, two_words());
    if (members_.empty() && !writes_carry && !loses_its_guard(match_) && dice_.one_in(8)) {
      before_ += dice_.one_in(2) ? "@" : "@!";
      before_ += pool_register(dice_, 1) + ' ';
    }
    made_.text = fmt::format("{}{} {};\n{}", before_, opcode, operands, after_);
    return std::move(made_);
  }

 private:
  std::string two_words() {
    const std::string first = pool_register(dice_, 32);
    return first + ", " + pool_register(dice_, 32);
  }

  std::string operand(const OperandRule& rule) {
    if (rule.name == "membermask" && members_ == "-1" && moves_under_full_mask(match_)) {
      before_ += "not.b32 %t3, %zero;\n";
      return "%t3";
    }
    if (rule.name == "membermask") return std::string(members_);
    if (rule.shape != OperandRule::Shape::pair) {
      const std::string text = rule.is_result ? result(rule) : source(rule);
      return text + selector(rule);
    }
    const std::string first = result(rule.parts[0]);
    if (rule.parts[1].optional && dice_.one_in(2)) return first;
    std::string second = first;
    while (second == first) second = pool_register(dice_, 1);
    return first + '|' + second;
  }

  std::string result(const OperandRule& rule) {
    made_.bits = register_bits(rule.type);
    made_.result = pool_register(dice_, made_.bits);
    if (!is_among(form_.mnemonic, {"selp", "slct", "set"})) after_ += with_one_nan(made_.result, rule.type);
    return made_.result;
  }

  std::string source(const OperandRule& rule) {
    const unsigned bits = register_bits(rule.type);
    const bool is_first = sources_++ == 0;
    if (!rule.takes_register) return std::to_string(dice_.below(largest_constant(match_, rule).value_or(255) + 1));
    if (const auto largest = largest_constant(match_, rule); largest && dice_.one_in(2)) {
      return std::to_string(dice_.below(*largest + 1));
    }
    const std::string name = pool_register(dice_, bits);
    if (bits == 1) return (dice_.one_in(4) ? "!" : "") + name;
    if (const auto fence = fence_for(rule)) return fenced(name, bits, *fence);
    if (!is_first && rule.takes_constant && rule.selectors.empty() && !largest_constant(match_, rule) &&
        dice_.one_in(4)) {
      if (rule.type == Type::f32) return fmt::format("0f{:08X}", random_float(dice_, bits));
      if (rule.type == Type::f64) return fmt::format("0d{:016X}", random_float(dice_, bits));
      if (!isa::is_float(rule.type)) return fmt::format("{:#x}", random_integer(dice_, bits));
    }
    return (rule.takes_minus && dice_.one_in(3) ? "-" : "") + name;
  }

  /// An operation that an operand goes through first.
  struct Fence {
    std::string_view mnemonic;
    std::string_view with;
  };

  std::optional<Fence> fence_for(const OperandRule& rule) {
    const std::string_view mnemonic = form_.mnemonic;
    const unsigned bits = register_bits(rule.type);
    // A compiler that knows the operand of an approximation works out a better value than the hardware would.
    if (match_.modifiers.has("approx") || match_.modifiers.has("full")) {
      return Fence{"xor", bits == 16 ? "%zeroh" : bits == 32 ? "%zero" : "%zerod"};
    }
    if (is_among(mnemonic, {"div", "rem"}) && rule.name == "b" && !isa::is_float(rule.type)) return Fence{"or", "1"};
    if (mishandles_least_number(match_)) return Fence{"or", "1"};
    if (mnemonic == "fns" && rule.name == "base") return Fence{"and", "31"};
    // The first must stay below 256. The second may be anything, but most numbers would shift everything out.
    const bool is_field = is_among(rule.name, {"position", "length"});
    const bool is_shift = is_among(mnemonic, {"shl", "shr"}) && rule.name == "b";
    if (is_field || (is_shift && dice_.one_in(2))) return Fence{"and", dice_.one_of({"15", "31", "63", "255"})};
    return std::nullopt;
  }

  std::string fenced(const std::string& name, unsigned bits, const Fence& fence) {
    const std::string temporary = fmt::format("%t{}{}", bits == 16 ? "h" : bits == 32 ? "" : "d", temporaries_++);
    before_ += fmt::format("{}.b{} {}, {}, {};\n", fence.mnemonic, bits, temporary, name, fence.with);
    return temporary;
  }

  std::string selector(const OperandRule& rule) {
    if (rule.selectors.empty() || (!rule.needs_selector && dice_.one_in(2))) return {};
    std::string text(dice_.among(rule.selectors));
    // `[0-3]` stands for one of those digits.
    for (std::size_t at = 0; (at = text.find('[')) != std::string::npos;) {
      const auto digits = static_cast<std::size_t>(text[at + 3] - text[at + 1]) + 1;
      text.replace(at, 5, 1, static_cast<char>(text[at + 1] + static_cast<char>(dice_.below(digits))));
    }
    return '.' + text;
  }

  Dice& dice_;
  const isa::Match& match_;
  const isa::Form& form_;
  std::string_view members_;
  std::string before_;
  std::string after_;
  unsigned sources_ = 0;
  unsigned temporaries_ = 0;
  Computation made_;
};

Computation random_among(Dice& dice, const std::vector<Forms>& pages, std::string_view members) {
  for (;;) {
    const isa::Pattern& pattern = *dice.among(dice.among(pages));
    std::string opcode(pattern.form->mnemonic);
    bool is_written = true;
    for (const isa::Slot& slot : pattern.slots) {
      if (!slot.tied_to_previous) is_written = !slot.optional || dice.one_in(3);
      if (is_written) opcode.append(".").append(dice.among(slot.words));
    }
    const std::span<const isa::Match> matches = isa::matches_of(opcode);
    const auto match = std::ranges::find(matches, &pattern, &isa::Match::pattern);
    if (match == matches.end()) continue;
    Computation made = Writer(dice, *match, members).write(opcode);
    if (!is_miscompiled(*match, made.text)) return made;
  }
}

}  // namespace

Computation random_arithmetic(Dice& dice) {
  static const std::vector<Forms> all =
      pages_where([](const isa::Form& form) { return form.cooperation == isa::Cooperation::none; });
  // These are what compilers, and the JIT, have most rules for.
  static const std::vector<Forms> everyday = pages_where([](const isa::Form& form) {
    return form.unit != isa::Unit::f16 &&
           is_among(form.mnemonic, {"add", "sub", "mul", "mad", "fma", "min", "max", "and", "or", "xor", "shl", "shr",
                                    "setp", "selp", "cvt"});
  });
  return random_among(dice, dice.one_in(2) ? all : everyday, {});
}

Computation random_exchange(Dice& dice, std::string_view members) {
  static const std::vector<Forms> all =
      pages_where([](const isa::Form& form) { return form.cooperation == isa::Cooperation::member_mask; });
  Computation made = random_among(dice, all, members);
  if (members != "-1" && made.text.starts_with("shfl")) {
    // A shuffle must read a member, which the highest of them is.
    made.text = fmt::format("bfind.u32 %t0, {0};\nshfl.sync.idx.b32 {1}, {2}, %t0, 31, {0};", members, made.result,
                            pool_register(dice, 32));
  }
  return made;
}

}  // namespace warpemu::diff
