// Which function an approximate instruction selects. tests/conformance/approximations checks the functions themselves.
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include <doctest/doctest.h>

#include "isa/families/families.hpp"
#include "isa/module.hpp"

namespace warpemu::isa {
namespace {

constexpr std::uint32_t one = 0x3f800000;

/// What the division whose form has this syntax gives in one lane.
std::uint64_t divide(std::string_view syntax, Modifiers modifiers, std::uint32_t a, std::uint32_t b,
                     Operand::Kind divisor = Operand::Kind::reg) {
  Instruction instruction{.modifiers = std::move(modifiers)};
  instruction.operands = {{.kind = Operand::Kind::reg}, {.kind = Operand::Kind::reg}, {.kind = divisor, .value = b}};
  for (const Page& page : families::approximate.pages) {
    for (const Form& form : page.forms) {
      if (form.syntax.starts_with(syntax)) instruction.form = &form;
    }
  }
  REQUIRE(instruction.form != nullptr);
  const Computation computation = instruction.form->select(instruction);
  const std::array<Row, 2> sources = {Row{a}, Row{b}};
  Row result{};
  computation.function({sources.data(), &result, 1, &instruction.modifiers, computation.detail});
  return result[0];
}

TEST_CASE("a constant divisor has a correctly rounded reciprocal, and one in a register the GPU's") {
  constexpr std::uint32_t thirty_seven = 0x42140000;
  for (const std::string_view word : {"approx", "full"}) {
    CHECK(divide("div(", {.words = {word}}, one, thirty_seven) == 0x3cdd67c8);
    CHECK(divide("div(", {.words = {word}}, one, thirty_seven, Operand::Kind::immediate) == 0x3cdd67c9);
  }
}

TEST_CASE("a division without modifiers, from before PTX 1.4, flushes subnormals") {
  CHECK(divide("div(", {.words = {"approx"}}, 1, one) == 1);
  CHECK(divide("div.f32", {}, 1, one) == 0);
}

}  // namespace
}  // namespace warpemu::isa
