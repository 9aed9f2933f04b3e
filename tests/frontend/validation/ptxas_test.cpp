// Compares the whole table with ptxas, on statements generated from the table and on near misses of them.
#include "tests/frontend/ptxas.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "isa/table/table.hpp"
#include "tests/frontend/validation/generator.hpp"
#include "tests/frontend/validation/statement.hpp"

namespace warpemu::frontend::testing {
namespace {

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
