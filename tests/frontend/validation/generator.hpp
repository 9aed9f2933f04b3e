// Makes statements from the instruction table, for the kernel of statement.hpp.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "isa/table/table.hpp"

namespace warpemu::frontend::testing {

using Strings = std::vector<std::string>;

struct Statement {
  Strings words;
  Strings operands;

  [[nodiscard]] std::string opcode() const { return fmt::format("{}", fmt::join(words, ".")); }
  [[nodiscard]] std::string text() const { return fmt::format("{} {};", opcode(), fmt::join(operands, ", ")); }
};

class Generator {
 public:
  /// Statements of one form: each of its words at least once, and then `more` at random.
  std::vector<Statement> statements_of(const isa::Pattern& pattern, std::size_t more) {
    // A seed of its own keeps a form's statements the same when other rows change.
    std::seed_seq seed(pattern.form->syntax.begin(), pattern.form->syntax.end());
    random_.seed(std::mt19937(seed)() + doctest::getContextOptions()->rand_seed);
    std::size_t widest = 0;
    for (const isa::Slot& slot : pattern.slots) widest = std::max(widest, slot.words.size());
    std::vector<Statement> statements;
    for (std::size_t round = 0; round < widest + more; ++round) {
      Statement statement{{std::string(pattern.form->mnemonic)}};
      bool written = true;
      for (const isa::Slot& slot : pattern.slots) {
        if (!slot.tied_to_previous) written = !slot.optional || (round < widest ? below(4) != 0 : below(3) == 0);
        if (written)
          statement.words.emplace_back(slot.words[round < slot.words.size() ? round : below(slot.words.size())]);
      }
      for (const isa::Match& match : isa::matches_of(statement.opcode())) {
        if (match.pattern != &pattern) continue;
        statement.operands = operands(match.operands);
        statements.push_back(statement);
      }
    }
    return statements;
  }

  /// The statement with a modifier added, dropped or changed. The words that name the instruction stay.
  Statement with_other_words(Statement statement, const isa::Pattern& pattern) {
    const auto patterns = isa::patterns_of(pattern.form->mnemonic);
    const isa::Pattern& donor = patterns[below(patterns.size())];
    const std::size_t name = std::min(isa::split(pattern.page->name, ".").size(), statement.words.size());
    const auto place =
        statement.words.begin() + static_cast<std::ptrdiff_t>(name + below(statement.words.size() - name + 1));
    const std::size_t change = place == statement.words.end() ? 0 : below(3);
    const auto after = change == 0 ? place : statement.words.erase(place);
    if (change != 1 && !donor.slots.empty() && !donor.is_open) {
      const isa::Words& words = donor.slots[below(donor.slots.size())].words;
      statement.words.emplace(after, words[below(words.size())]);
    }
    const auto matches = isa::matches_of(statement.opcode());
    if (!matches.empty() && !matches[0].pattern->is_open) statement.operands = operands(matches[0].operands);
    return statement;
  }

  Statement with_other_operand(Statement statement) {
    static const Strings others = {"%p1", "%rs1", "%r1", "%rd1", "%f1", "%fd1",
                                   "%u1", "%h1",  "1",   "300",  "1.5", "%laneid"};
    if (!statement.operands.empty())
      statement.operands[below(statement.operands.size())] = others[below(others.size())];
    return statement;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  static std::string register_for(isa::Type type) {
    if (type == isa::Type::pred) return "%p1";
    if (type == isa::Type::f32 || type == isa::Type::f64) return type == isa::Type::f32 ? "%f1" : "%fd1";
    if (bits_of(type) <= 16) return "%rs1";
    return bits_of(type) == 32 ? "%r1" : bits_of(type) == 64 ? "%rd1" : "%rq1";
  }

  Strings operands(const std::vector<isa::OperandRule>& rules) {
    Strings texts;
    for (const isa::OperandRule& rule : rules) {
      if (rule.optional && rule.type == isa::Type::samplerref) continue;  // The kernel is not in texmode_independent.
      if (!is_ruled_out(rule) && (!rule.optional || below(2) == 0)) texts.push_back(operand(rule));
    }
    return texts;
  }

  std::string operand(const isa::OperandRule& rule) {
    if (rule.shape == isa::OperandRule::Shape::label) return "DONE";
    if (rule.shape == isa::OperandRule::Shape::targets) return "cases";
    if (rule.shape == isa::OperandRule::Shape::value) return value(rule);
    Strings parts = operands(rule.parts);
    if (rule.shape == isa::OperandRule::Shape::pair) return fmt::format("{}", fmt::join(parts, "|"));
    parts[0] = "%rd1";
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }

  std::string value(const isa::OperandRule& rule) {
    if (rule.name == "_") return "_";
    if (!rule.ranges.empty()) {
      const isa::Range& range = rule.ranges[below(rule.ranges.size())];
      return std::to_string(below(2) == 0 ? range.low : std::min(range.high, range.low + 15 * range.step));
    }
    if (!rule.takes_register) return "1";
    if (rule.length == isa::OperandRule::Length::parts)
      return bits_of(rule.type) == 128 ? "{%rd1, %rd2}" : bits_of(rule.type) == 64 ? "{%r1, %r2}" : "{%rs1, %rs2}";
    std::string text = register_for(rule.pointer ? isa::Type::u64 : rule.type);
    if (rule.needs_selector || (!rule.selectors.empty() && below(2) == 0)) text += "." + selector(rule);
    if (rule.count == 0) return rule.takes_minus && below(3) == 0 ? "-" + text : text;
    Strings elements(rule.count, text);
    if (rule.layered) elements[0] = "%r1";
    return fmt::format("{{{}}}", fmt::join(elements, ", "));
  }

  std::string selector(const isa::OperandRule& rule) {
    std::string text(rule.selectors[below(rule.selectors.size())]);
    for (std::size_t at = 0; (at = text.find('[')) != std::string::npos;) {
      const auto digits = static_cast<std::size_t>(text[at + 3] - text[at + 1]) + 1;
      text.replace(at, 5, 1, static_cast<char>(text[at + 1] + static_cast<char>(below(digits))));
    }
    return text;
  }

  std::mt19937 random_;
};

template <class Visit>
void for_each_pattern(Visit visit) {
  for (const std::string_view mnemonic : isa::mnemonics()) {
    for (const isa::Pattern& pattern : isa::patterns_of(mnemonic)) {
      if (!pattern.is_open && mnemonic != "call" && mnemonic != "launch") visit(pattern);
    }
  }
}

}  // namespace warpemu::frontend::testing
