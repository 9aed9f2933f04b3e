// Compares the whole table with ptxas, on statements generated from the table and on near misses of them.
#include "tests/frontend/ptxas.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "isa/table/table.hpp"
#include "tests/frontend/validation/statement.hpp"

namespace warpemu::frontend::testing {
namespace {

using isa::OperandRule;
using isa::Type;
using Strings = std::vector<std::string>;

/// What ptxas says against each statement. A last line that is sure to be wrong spares it the code generation.
Strings ask_ptxas(const Strings& statements, const Target& target) {
  const std::string head = kernel_head(target);
  const auto first_line = static_cast<std::size_t>(std::ranges::count(head, '\n')) + 1;
  Strings errors(statements.size());
  for (std::size_t start = 0; start < statements.size();) {
    const std::size_t end = std::min(start + 2000, statements.size());
    std::string text = head;
    for (std::size_t i = start; i < end; ++i) text += in_scope(statements[i]);
    const std::string output = assemble(text + "add.u32 %r1;\n}\n", "-arch=sm_90a");
    std::size_t reached = 0;
    for (const std::string_view line : isa::split(output, "\n")) {
      const std::size_t at = line.find(", line ");
      if (at == std::string_view::npos || (line.find("; error") == line.npos && line.find("; fatal") == line.npos))
        continue;
      const std::size_t number = std::stoul(std::string(line.substr(at + 7)));
      REQUIRE_MESSAGE(number >= first_line, std::string(line));
      const std::size_t i = start + number - first_line;
      if (i < end && errors[i].empty()) errors[i] = line.substr(line.find(": ", at) + 2);
      reached = std::max(reached, i + 1);
    }
    REQUIRE_MESSAGE(reached > start, output);
    start = std::min(reached, end);  // A fatal error ends the run early.
  }
  return errors;
}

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

  static std::string register_for(Type type) {
    if (type == Type::pred) return "%p1";
    if (type == Type::f32 || type == Type::f64) return type == Type::f32 ? "%f1" : "%fd1";
    if (bits_of(type) <= 16) return "%rs1";
    return bits_of(type) == 32 ? "%r1" : bits_of(type) == 64 ? "%rd1" : "%rq1";
  }

  Strings operands(const std::vector<OperandRule>& rules) {
    Strings texts;
    for (const OperandRule& rule : rules) {
      if (rule.optional && rule.type == Type::samplerref) continue;  // The kernel is not in texmode_independent.
      if (!is_ruled_out(rule) && (!rule.optional || below(2) == 0)) texts.push_back(operand(rule));
    }
    return texts;
  }

  std::string operand(const OperandRule& rule) {
    if (rule.shape == OperandRule::Shape::label) return "DONE";
    if (rule.shape == OperandRule::Shape::targets) return "cases";
    if (rule.shape == OperandRule::Shape::value) return value(rule);
    Strings parts = operands(rule.parts);
    if (rule.shape == OperandRule::Shape::pair) return fmt::format("{}", fmt::join(parts, "|"));
    parts[0] = "%rd1";
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }

  std::string value(const OperandRule& rule) {
    if (rule.name == "_") return "_";
    if (!rule.ranges.empty()) {
      const isa::Range& range = rule.ranges[below(rule.ranges.size())];
      return std::to_string(below(2) == 0 ? range.low : std::min(range.high, range.low + 15 * range.step));
    }
    if (!rule.takes_register) return "1";
    if (rule.length == OperandRule::Length::parts)
      return bits_of(rule.type) == 128 ? "{%rd1, %rd2}" : bits_of(rule.type) == 64 ? "{%r1, %r2}" : "{%rs1, %rs2}";
    std::string text = register_for(rule.pointer ? Type::u64 : rule.type);
    if (rule.needs_selector || (!rule.selectors.empty() && below(2) == 0)) text += "." + selector(rule);
    if (rule.count == 0) return rule.takes_minus && below(3) == 0 ? "-" + text : text;
    Strings elements(rule.count, text);
    if (rule.layered) elements[0] = "%r1";
    return fmt::format("{{{}}}", fmt::join(elements, ", "));
  }

  std::string selector(const OperandRule& rule) {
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

/// ptxas takes some words as part of the instruction's name, and wants those first. We take any order.
bool is_about_order(const std::string& error) {
  return error.starts_with("Unknown modifier") || error.starts_with("Not a name of") ||
         error.starts_with("Illegal modifier '.cta' for instruction 'bar");
}

bool is_known_difference(const std::string& statement, const Target& target) {
  const auto has = [&](std::string_view text) { return statement.find(text) != std::string::npos; };
  // ptxas leaves this one shape's sparsity selector unchecked.
  if (has("mma.sp") && has("m16n8k32.row.col.f32.f16")) return true;
  // Harmless operands that ptxas refuses here alone: a constant predicate, and an offset that is no integer.
  if (statement.starts_with("set") && has("bf16") && !statement.ends_with("%p1;")) return true;
  if (statement.starts_with("tex") && has("1.5")) return true;
  // fp8 conversions came to sm_90 in 7.8 but to sm_89 in 8.1, which one clause cannot say.
  return target.name == "sm_89" && target.version < "8.1" && has("cvt") && (has("e4m3") || has("e5m2"));
}

/// Among near misses ptxas overlooks much nonsense, such as a predicate for an address, which we need not accept.
void compare(const std::set<std::string>& texts, const Target& target, bool near_misses = false) {
  const Strings statements(texts.begin(), texts.end());
  const Strings errors = ask_ptxas(statements, target);
  std::string differences;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const std::string ours = complaint_about(statements[i], target);
    if (ours.empty() == errors[i].empty() || (near_misses && (!ours.empty() || is_about_order(errors[i])))) continue;
    if (is_known_difference(statements[i], target)) continue;
    differences += fmt::format("\n{} {}: {} {} {}", target.version, target.name, statements[i],
                               ours.empty() ? "PTXAS:" : "OURS:", ours + errors[i]);
  }
  CHECK(statements.size() > 1000);
  CHECK_MESSAGE(differences.empty(), differences);
}

TEST_CASE("ptxas agrees on every form of the table") {
  if (!has_ptxas()) return;
  Generator generator;
  std::set<std::string> texts;
  for_each_pattern([&](const isa::Pattern& pattern) {
    for (const Statement& statement : generator.statements_of(pattern, 40)) texts.insert(statement.text());
  });
  compare(texts, {});
}

TEST_CASE("ptxas agrees on every version and target") {
  if (!has_ptxas()) return;
  Generator generator;
  std::set<std::string> texts;
  for_each_pattern([&](const isa::Pattern& pattern) {
    for (const Statement& statement : generator.statements_of(pattern, 6)) {
      if (complaint_about(statement.text()).empty()) texts.insert(statement.text());
    }
  });
  for (const char* name :
       {"20", "30", "32", "35", "50", "52", "53", "60", "61", "70", "72", "75", "80", "86", "89", "90"}) {
    compare(texts, {"9.0", std::string("sm_") + name});
  }
  // Each version with the newest target that it knows.
  const std::vector<std::pair<const char*, Strings>> eras = {
      {"sm_20", {"2.3"}},
      {"sm_30", {"3.0"}},
      {"sm_35", {"3.1", "3.2"}},
      {"sm_50", {"4.0"}},
      {"sm_52", {"4.1"}},
      {"sm_53", {"4.2", "4.3"}},
      {"sm_62", {"5.0"}},
      {"sm_70", {"6.0"}},
      {"sm_72", {"6.1", "6.2"}},
      {"sm_75", {"6.3", "6.4", "6.5"}},
      {"sm_80", {"7.0"}},
      {"sm_86", {"7.1", "7.2", "7.3", "7.4", "7.5", "7.6", "7.7"}},
      {"sm_90", {"7.8"}},
      {"sm_89", {"7.8", "8.0", "8.1"}},
      {"sm_90a", {"8.0", "8.1", "8.2", "8.3", "8.4", "8.5", "8.6", "8.7"}}};
  for (const auto& [name, versions] : eras) {
    for (const std::string& version : versions) compare(texts, {version, name});
  }
}

TEST_CASE("ptxas agrees on near misses") {
  if (!has_ptxas()) return;
  Generator generator;
  std::set<std::string> texts;
  for_each_pattern([&](const isa::Pattern& pattern) {
    for (const Statement& statement : generator.statements_of(pattern, 40)) {
      texts.insert(generator.with_other_words(statement, pattern).text());
      texts.insert(generator.with_other_operand(statement).text());
    }
  });
  compare(texts, {}, true);
}

}  // namespace
}  // namespace warpemu::frontend::testing
