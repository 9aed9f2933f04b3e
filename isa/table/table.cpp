#include "isa/table/table.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>

#include "isa/families/families.hpp"
#include "isa/table/fragments.hpp"

namespace warpemu::isa {
namespace {

/// Remembers the non-empty answers of a function of text, so that bad input cannot make it grow.
template <class Item>
class Memo {
 public:
  template <class Compute>
  std::span<const Item> operator()(std::string_view key, Compute compute) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
    std::vector<Item> answer = compute(key);
    if (answer.empty()) return {};
    return answers_.emplace(key, std::move(answer)).first->second;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, std::vector<Item>, Hash, std::equal_to<>> answers_;
};

template <class Visit>
void for_each_form(Visit visit) {
  for (const Family* family : families::all) {
    for (const Page& page : family->pages) {
      for (const Form& form : page.forms) visit(page, form);
    }
  }
}

std::vector<Pattern> parse_forms(std::string_view mnemonic) {
  std::vector<Pattern> patterns;
  for_each_form([&](const Page& page, const Form& form) {
    if (form.mnemonic == mnemonic) patterns.push_back(parse_form(page, form));
  });
  return patterns;
}

/// Words of one sequence mean different things in a different order.
enum Sequence : std::uint8_t { unordered, types, spaces, layouts, sequence_count };

Sequence sequence_of(std::string_view word) {
  if (type_named(word)) return types;
  if (space_named(word)) return spaces;
  return word == "row" || word == "col" ? layouts : unordered;
}

/// ptxas lets these be written more than once.
bool may_repeat(std::string_view word) {
  constexpr auto flags =
      std::to_array<std::string_view>({"sync", "approx", "sat", "satfinite", "relu", "NaN", "cc", "uni", "shiftamt"});
  return std::ranges::count(flags, word) > 0;
}

template <class Enum, std::size_t N>
void decode_enum(std::string_view word, const std::array<std::string_view, N>& names, Enum& field) {
  const auto* found = std::ranges::find(names, word);
  if (found != names.end()) field = static_cast<Enum>(found - names.begin() + 1);
}

void decode_word(std::string_view word, bool compares, Modifiers& modifiers) {
  using Names = std::string_view;
  if (const auto type = type_named(word)) {
    auto* free = std::ranges::find(modifiers.types, Type::none);
    if (free != modifiers.types.end()) *free = *type;
  }
  if (modifiers.space == Space::generic) modifiers.space = space_named(word).value_or(Space::generic);
  const bool integral = word == "rni" || word == "rzi" || word == "rmi" || word == "rpi";
  decode_enum(integral ? word.substr(0, 2) : word, std::to_array<Names>({"rn", "rz", "rm", "rp", "rna"}),
              modifiers.rounding);
  if (compares) {
    decode_enum(word, std::to_array<Names>({"eq", "ne", "lo", "ls", "hi", "hs"}), modifiers.compare);
    decode_enum(word,
                std::to_array<Names>(
                    {"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"}),
                modifiers.compare);
  }
  if (word == "v2" || word == "v4" || word == "v8") modifiers.vector = static_cast<std::uint8_t>(word[1] - '0');
  modifiers.to_integral |= integral;
  modifiers.ftz |= word == "ftz";
  modifiers.sat |= word == "sat";
}

bool has_any(const Modifiers& modifiers, const Words& words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return modifiers.has(word); });
}

Type twice_as_wide(Type type) {
  switch (type) {
    case Type::u16: return Type::u32;
    case Type::s16: return Type::s32;
    case Type::u32: return Type::u64;
    case Type::s32: return Type::s64;
    default: return type;
  }
}

/// Works out what the modifiers leave open in a pattern's operands.
class Resolver {
 public:
  Resolver(const Pattern& pattern, const Fit& fit, const Modifiers& modifiers)
      : pattern_(pattern), fit_(fit), modifiers_(modifiers) {}

  void resolve(OperandRule& rule) {
    if (!rule.only_with.empty()) rule.optional = !has_any(modifiers_, rule.only_with);
    if (rule.shape == OperandRule::Shape::address && !rule.space) rule.space = next_space();
    for (OperandRule& part : rule.parts) resolve(part);
    if (rule.type == Type::none) rule.type = type_named(word_in(rule.type_slot)).value_or(modifiers_.type());
    if (rule.wide) rule.type = twice_as_wide(rule.type);
    if (rule.length == OperandRule::Length::by_modifier && modifiers_.vector > 1) rule.count = modifiers_.vector;
    if (rule.length == OperandRule::Length::by_slot) {
      const std::string_view word = word_in(rule.length_slot);
      rule.count = static_cast<unsigned>(word[word.find_first_of("123456789")] - '0') - rule.count;
    }
    if (rule.length == OperandRule::Length::fragment) {
      const Fragment fragment = fragment_of(pattern_.form->mnemonic, modifiers_, rule.name.front());
      rule.type = fragment.register_type;
      rule.count = fragment.registers;
    }
  }

 private:
  [[nodiscard]] std::string_view word_in(std::string_view slot_name) const {
    const auto slot = std::ranges::find(pattern_.slots, slot_name, &Slot::name);
    return slot == pattern_.slots.end() ? "" : fit_.filled[static_cast<std::size_t>(slot - pattern_.slots.begin())];
  }

  Space next_space() {
    while (next_word_ < modifiers_.words.size()) {
      if (const auto space = space_named(modifiers_.words[next_word_++])) return *space;
    }
    return modifiers_.space;
  }

  const Pattern& pattern_;
  const Fit& fit_;
  const Modifiers& modifiers_;
  std::size_t next_word_ = 0;
};

Match make_match(const Pattern& pattern, const Fit& fit, std::span<const std::string_view> words) {
  Match match{.pattern = &pattern, .operands = pattern.operands};
  const bool compares = pattern.form->mnemonic.find("set") != std::string_view::npos;
  for (const std::string_view word : words) {
    const auto lasting = std::ranges::find(fit.filled, word);
    if (lasting == fit.filled.end()) continue;  // Only an open form has words that the table lacks.
    match.modifiers.words.push_back(*lasting);
    decode_word(word, compares, match.modifiers);
  }
  Resolver resolver(pattern, fit, match.modifiers);
  for (OperandRule& rule : match.operands) resolver.resolve(rule);
  for (const Need& need : pattern.needs) {
    if (need.when_generic && match.modifiers.space != Space::generic) continue;
    if (std::ranges::all_of(need.words, [&](const Words& any) { return has_any(match.modifiers, any); })) {
      match.needs.push_back(&need);
    }
  }
  return match;
}

std::vector<Match> match_forms(std::string_view opcode) {
  std::vector<Match> matches;
  const Words pieces = split(opcode, ".");
  if (pieces.empty()) return matches;
  const auto words = std::span(pieces).subspan(1);
  for (const Pattern& pattern : patterns_of(pieces.front())) {
    const Fit found = fit(pattern, words);
    if (found.missing.empty() && (found.extra.empty() || pattern.is_open)) {
      matches.push_back(make_match(pattern, found, words));
    }
  }
  return matches;
}

}  // namespace

Words mnemonics() {
  Words all;
  for_each_form([&](const Page& /*page*/, const Form& form) {
    if (std::ranges::find(all, form.mnemonic) == all.end()) all.push_back(form.mnemonic);
  });
  return all;
}

Fit fit(const Pattern& pattern, std::span<const std::string_view> words) {
  const std::vector<Slot>& slots = pattern.slots;
  Fit fit{.filled = Words(slots.size())};
  std::array<std::size_t, sequence_count> first_free{};
  for (const std::string_view word : words) {
    if (may_repeat(word) && std::ranges::count(fit.filled, word) > 0) continue;
    const Sequence sequence = sequence_of(word);
    std::size_t i = first_free[sequence];
    for (; i < slots.size(); ++i) {
      const auto found = std::ranges::find(slots[i].words, word);
      if (!fit.filled[i].empty() || found == slots[i].words.end()) continue;
      fit.filled[i] = *found;
      if (sequence != unordered) first_free[sequence] = i + 1;
      break;
    }
    if (i == slots.size()) fit.extra.push_back(word);
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const bool partner_filled = (slots[i].tied_to_previous && !fit.filled[i - 1].empty()) ||
                                (i + 1 < slots.size() && slots[i + 1].tied_to_previous && !fit.filled[i + 1].empty());
    if (fit.filled[i].empty() && (!slots[i].optional || partner_filled)) fit.missing.push_back(&slots[i]);
  }
  return fit;
}

// The memos are never destroyed, since a guest library may load a module after static destructors have run.

std::span<const Pattern> patterns_of(std::string_view mnemonic) {
  static auto* const memo = new Memo<Pattern>;
  return (*memo)(mnemonic, parse_forms);
}

std::span<const Match> matches_of(std::string_view opcode) {
  static auto* const memo = new Memo<Match>;
  return (*memo)(opcode, match_forms);
}

}  // namespace warpemu::isa
