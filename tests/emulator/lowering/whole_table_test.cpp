// Whatever the instruction table accepts through sm_90a can be made into code that the interpreter runs. Textures and
// surfaces have tests of their own.
#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "emulator/machine.hpp"
#include "isa/families/families.hpp"
#include "isa/special.hpp"
#include "tests/frontend/validation/generator.hpp"
#include "tests/frontend/validation/statement.hpp"

namespace warpemu::emulator {
namespace {

namespace testing = frontend::testing;

/// Lowers each statement that is legal, and requires at least `least` of them to be.
void check_lowering(const std::set<std::string>& statements, std::size_t least) {
  Machine machine{Settings{}};
  std::size_t legal = 0;
  std::string refusals;
  for (const std::string& statement : statements) {
    frontend::LoadResult loaded = testing::load_statement(statement);
    if (!loaded.module) continue;
    ++legal;
    const auto module = machine.load(std::make_shared<const isa::Module>(std::move(*loaded.module)));
    std::uint32_t kernel = 0;
    while (module->module().functions[kernel].name != "k") ++kernel;
    try {
      static_cast<void>(module->executable(kernel));
    } catch (const Fault& fault) {
      refusals += "\n" + statement + " " + fault.message;
    }
  }
  CHECK(legal >= least);
  CHECK_MESSAGE(refusals.empty(), refusals);
}

TEST_CASE("every example of the instruction table is lowered") {
  std::set<std::string> examples;
  for (const isa::Family* family : isa::families::all) {
    if (family == &isa::families::unsupported || family == &isa::families::textures) continue;
    for (const isa::Page& page : family->pages) examples.emplace(page.example);
  }
  check_lowering(examples, examples.size());
}

TEST_CASE("every form of the instruction table is lowered, with each of its modifiers") {
  testing::Generator generator;
  std::set<std::string> statements;
  testing::for_each_pattern([&](const isa::Pattern& pattern) {
    if (std::ranges::any_of(isa::families::textures.pages,
                            [&](const isa::Page& page) { return &page == pattern.page; }))
      return;
    for (const testing::Statement& statement : generator.statements_of(pattern, 4)) statements.insert(statement.text());
  });
  check_lowering(statements, statements.size() / 2);
}

TEST_CASE("every special register is lowered") {
  std::set<std::string> statements;
  for (const isa::SpecialFacts& facts : isa::special_registers()) {
    std::string name(facts.name);
    if (const std::size_t at = name.find('#'); at != std::string::npos) name.replace(at, 1, "1");
    const char* target = facts.type == isa::Type::pred ? "%p1" : isa::bits_of(facts.type) == 64 ? "%rd1" : "%r1";
    statements.insert(
        fmt::format("mov.{} {}, {}{};", isa::name_of(facts.type), target, name, facts.is_vector ? ".y" : ""));
  }
  check_lowering(statements, statements.size());
}

}  // namespace
}  // namespace warpemu::emulator
