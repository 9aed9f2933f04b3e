#include "isa/table/pattern.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <string>
#include <utility>

namespace warpemu::isa {

constinit const std::string_view common_where =
    ".rnd = .rn .rz .rm .rp; .irnd = .rni .rzi .rmi .rpi; .scope = .cta .cluster .gpu .sys; "
    ".shared = .shared .shared::cta; policy: u64 if .L2::cache_hint";

constinit const std::string_view common_needs =
    ".shared::cta: ptx 7.8; .shared::cluster|.cluster: ptx 7.8 sm_90; .L2::cache_hint: ptx 7.4 sm_80";

namespace {

using Shape = OperandRule::Shape;
using Length = OperandRule::Length;

bool contains(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Removes `prefix` from the front of `text`, if it is there.
bool eat(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Removes and returns what comes before the first of `stops`.
std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

class Parser {
 public:
  Parser(const Page& page, const Form& form) : pattern_{.page = &page, .form = &form} {
    for (const std::string_view where : {form.where, page.where, common_where}) {
      std::ranges::copy(split(where, ";"), std::back_inserter(clauses_));
    }
  }

  Pattern parse() && {
    std::string_view text = pattern_.form->syntax.substr(pattern_.form->mnemonic.size());
    while (!text.empty() && !eat(text, " ")) parse_slot(text);
    pattern_.is_open = text == "...";
    if (!pattern_.is_open) pattern_.operands = parse_operands(text, true);
    if (!pattern_.is_open && !text.empty()) fail(text);
    for (const std::string_view needs : {pattern_.form->needs, pattern_.page->needs}) {
      for (const std::string_view clause : split(needs, ";")) pattern_.needs.push_back(parse_need(clause));
    }
    for (const std::string_view clause : split(common_needs, ";")) {
      Need need = parse_need(clause);
      if (std::ranges::count(pattern_.needs, need.words, &Need::words) == 0) pattern_.needs.push_back(std::move(need));
    }
    return std::move(pattern_);
  }

 private:
  [[noreturn]] void fail(std::string_view at) const {
    throw std::logic_error("bad notation '" + std::string(at) + "' in the form " + std::string(pattern_.form->syntax));
  }

  std::int64_t number(std::string_view digits) const {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end()) fail(digits);
    return value;
  }

  /// `4`, `0..255` or `24..256/8`.
  Range range(std::string_view text) const {
    const Words bounds = split(take_until(text, "/"), ".");
    return {number(bounds.front()), number(bounds.back()), eat(text, "/") ? number(text) : 1};
  }

  void spell_out(std::string_view run, Words& words) {
    const Words pieces = split(run, "<>");
    if (pieces.size() != 3) fail(run);
    const auto [low, high, step] = range(pieces[1]);
    for (std::int64_t n = low; n <= high; n += step) {
      words.push_back(pattern_.spelt_out.emplace_front(std::string(pieces[0]) + std::to_string(n)).append(pieces[2]));
    }
  }

  /// Appends the words that `name` stands for. Inside its own list, a name is a plain word.
  void expand(std::string_view name, Words& words) {
    if (name.find('<') != std::string_view::npos) return spell_out(name, words);
    for (std::string_view clause : clauses_) {
      if (!eat(clause, ".") || !eat(clause, name) || !eat(clause, " = ")) continue;
      for (std::string_view word : split(clause, " ")) {
        if (!eat(word, ".")) fail(word);
        word == name ? words.push_back(word) : expand(word, words);
      }
      return;
    }
    words.push_back(name);
  }

  /// The words of `.a|.b`.
  Words choice(std::string_view text) {
    Words words;
    for (std::string_view name : split(text, "|")) {
      if (!eat(name, ".") || name.find_first_of(".{(") != std::string_view::npos) fail(text);
      expand(name, words);
    }
    return words;
  }

  void parse_slot(std::string_view& text) {
    const bool optional = eat(text, "{");
    if (!optional && !eat(text, "(")) {
      if (!eat(text, ".")) fail(text);
      add_slot(take_until(text, " .{("), false, false);
      return;
    }
    const std::string_view group = take_until(text, "})");
    if (!eat(text, optional ? "}" : ")")) fail(group);
    if (group.find('|') != std::string_view::npos) {
      pattern_.slots.push_back({.name = group, .words = choice(group), .optional = optional});
      return;
    }
    bool tied = false;
    for (const std::string_view name : split(group, ".")) add_slot(name, optional, std::exchange(tied, true));
  }

  void add_slot(std::string_view name, bool optional, bool tied) {
    Slot slot{.name = name, .optional = optional, .tied_to_previous = tied};
    expand(name, slot.words);
    pattern_.slots.push_back(std::move(slot));
  }

  /// Reads up to a closing bracket or the end.
  std::vector<OperandRule> parse_operands(std::string_view& text, bool outermost) {
    std::vector<OperandRule> rules;
    int braces = 0;
    while (!text.empty() && text.front() != ']') {
      if (eat(text, ",") || eat(text, " ")) continue;
      if (eat(text, "}")) {
        --braces;
      } else if (!text.starts_with("{!}") && !text.starts_with("{-}") && eat(text, "{")) {
        ++braces;
      } else {
        rules.push_back(parse_operand(text, outermost && rules.empty()));
        rules.back().optional = braces > 0;
      }
    }
    if (braces != 0) fail("{");
    return rules;
  }

  OperandRule parse_operand(std::string_view& text, bool is_first) {
    if (eat(text, "[")) {
      OperandRule address{.shape = Shape::address, .parts = parse_operands(text, false)};
      if (!eat(text, "]") || address.parts.empty()) fail(text);
      address.name = address.parts[0].name;
      address.space = address.parts[0].space;
      return address;
    }
    if (eat(text, "(")) {
      OperandRule list{.name = take_until(text, ")"), .shape = Shape::list};
      eat(text, ")");
      return list;
    }
    OperandRule first = parse_value(text, is_first);
    const bool optional = eat(text, "{|");
    if (!optional && !eat(text, "|")) return first;
    OperandRule second = parse_value(text, false);
    if (optional && !eat(text, "}")) fail(text);
    second.type = Type::pred;
    second.is_result = second.takes_sink = true;
    second.optional = optional;
    return {.name = first.name, .shape = Shape::pair, .parts = {first, second}, .is_result = true};
  }

  OperandRule parse_value(std::string_view& text, bool is_first) {
    constexpr std::string_view stops = " ,.{}[]|";
    OperandRule rule;
    if (eat(text, "{!}")) rule.type = Type::pred;
    rule.takes_minus = eat(text, "{-}");
    rule.name = take_until(text, stops);
    if (rule.name.empty()) fail(text);
    rule.is_result = is_first && (rule.name == "d" || rule.name == "p" || rule.name == "_");
    rule.takes_sink = rule.name == "_";
    if (rule.is_result && rule.name == "p") rule.type = Type::pred;
    rule.needs_selector = eat(text, ".");
    if (rule.needs_selector || eat(text, "{.")) {
      expand(take_until(text, stops), rule.selectors);
      if (!rule.needs_selector && !eat(text, "}")) fail(text);
    }
    const Words traits = traits_of(rule.name);
    for (auto trait = traits.begin(); trait != traits.end(); ++trait) {
      if (*trait != "if") {
        apply_trait(*trait, rule);
      } else if (++trait == traits.end() || (rule.only_with = choice(*trait)).empty()) {
        fail("if");
      }
    }
    return rule;
  }

  Words traits_of(std::string_view name) const {
    for (const std::string_view clause : clauses_) {
      const std::size_t colon = clause.find(": ");
      if (clause.starts_with('.') || colon == std::string_view::npos) continue;
      if (contains(split(clause.substr(0, colon), ","), name)) return split(clause.substr(colon + 2), " ");
    }
    return {};
  }

  static bool apply_flag(std::string_view trait, OperandRule& rule) {
    struct Flag {
      std::string_view name;
      bool OperandRule::* field;
      bool value = true;
    };
    static constexpr Flag flags[] = {
        {"wide", &OperandRule::wide},
        {"wider", &OperandRule::wider},
        {"pointer", &OperandRule::pointer},
        {"padded", &OperandRule::padded},
        {"layered", &OperandRule::layered},
        {"register", &OperandRule::takes_constant, false},
        {"constant", &OperandRule::takes_register, false},
        {"sink", &OperandRule::takes_sink},
        {"special", &OperandRule::takes_special},
        {"symbol", &OperandRule::takes_symbol},
    };
    const auto* flag = std::ranges::find(flags, trait, &Flag::name);
    if (flag != std::end(flags)) rule.*flag->field = flag->value;
    return flag != std::end(flags);
  }

  void apply_trait(std::string_view trait, OperandRule& rule) const {
    if (apply_flag(trait, rule)) return;
    if (trait == "label" || trait == "targets") {
      rule.shape = trait == "label" ? Shape::label : Shape::targets;
    } else if (trait == "vector") {
      rule.length = Length::by_modifier;
    } else if (trait == "fragment" || trait == "parts") {
      rule.length = trait == "parts" ? Length::parts : Length::fragment;
    } else if (eat(trait, "x.")) {
      rule.length = Length::by_slot;
      rule.length_slot = slot_named(take_until(trait, "-"));
      if (eat(trait, "-")) rule.count = static_cast<unsigned>(number(trait));
    } else if (eat(trait, "x")) {
      rule.length = Length::fixed;
      rule.count = static_cast<unsigned>(number(trait));
    } else if (is_digit(trait.front()) || trait.front() == '-') {
      rule.ranges.push_back(range(trait));
    } else if (const auto space = space_named(trait); space || trait == "generic") {
      rule.space = space.value_or(Space::generic);
    } else {
      apply_type(trait, rule);
    }
  }

  void apply_type(std::string_view name, OperandRule& rule) const {
    eat(name, ".");
    if (const auto type = type_named(name)) {
      rule.type = *type;
    } else {
      rule.type_slot = slot_named(name);
    }
  }

  std::string_view slot_named(std::string_view name) const {
    if (std::ranges::find(pattern_.slots, name, &Slot::name) == pattern_.slots.end()) fail(name);
    return name;
  }

  Need parse_need(std::string_view clause) {
    Need need;
    if (const std::size_t colon = clause.find(": "); colon != std::string_view::npos) {
      for (const std::string_view term : split(clause.substr(0, colon), " ")) {
        if (term.starts_with('.')) {
          need.words.push_back(choice(term));
        } else if (term == "generic") {
          need.when_generic = true;
        } else {
          need.operand = term;
        }
      }
      clause.remove_prefix(colon + 2);
    }
    for (std::string_view term : split(clause, " ")) {
      if (term == "until") {
        need.is_removal = true;
      } else if (eat(term, "sm_")) {
        need.architecture = static_cast<unsigned>(number(take_until(term, "af")));
        if (!term.empty()) need.variant = term.front();
      } else if (term != "ptx") {
        if (term.size() != 3 || term[1] != '.') fail(term);
        need.version = static_cast<unsigned>(10 * number(term.substr(0, 1)) + number(term.substr(2)));
      }
    }
    return need;
  }

  Pattern pattern_;
  /// The clauses of every `where` in force, those that override others first.
  Words clauses_;
};

bool fits(std::string_view selector, std::string_view model) {
  for (const char c : selector) {
    if (model.starts_with('[')) {
      if (c < model[1] || c > model[3]) return false;
      model.remove_prefix(std::string_view("[0-7]").size());
    } else if (!eat(model, {&c, 1})) {
      return false;
    }
  }
  return model.empty();
}

}  // namespace

Pattern parse_form(const Page& page, const Form& form) { return Parser(page, form).parse(); }

Words split(std::string_view text, std::string_view separators) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  Words pieces;
  while (!text.empty()) {
    std::string_view piece = take_until(text, separators);
    if (!text.empty()) text.remove_prefix(1);
    piece.remove_prefix(std::min(piece.find_first_not_of(blanks), piece.size()));
    if (!piece.empty()) pieces.push_back(piece.substr(0, piece.find_last_not_of(blanks) + 1));
  }
  return pieces;
}

bool takes_selector(const OperandRule& rule, std::string_view selector) {
  return std::ranges::any_of(rule.selectors, [&](std::string_view model) { return fits(selector, model); });
}

}  // namespace warpemu::isa
