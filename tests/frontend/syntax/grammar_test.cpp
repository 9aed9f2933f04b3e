// The values of constant expressions, by the PTX manual's rules, and what is said about syntax errors.
#include <bit>
#include <cstdint>
#include <string>

#include "tests/frontend/loading.hpp"

namespace warpemu::frontend::testing {
namespace {

std::string kernel(const std::string& body) { return ".entry k() { .reg .b32 r; .reg .b64 a;\n" + body + "\n}"; }

std::uint64_t value_of(const std::string& expression) {
  return load(kernel("mov.b64 a, " + expression + ";")).functions.at(0).body.at(0).operands.at(1).value;
}

TEST_CASE("literals") {
  CHECK(value_of("0x1F + 017 + 0b101 + 9U") == 31 + 15 + 5 + 9);
  CHECK(value_of("18446744073709551615") == ~std::uint64_t{0});
  CHECK(value_of("0d3FF8000000000000") == std::bit_cast<std::uint64_t>(1.5));
  CHECK(value_of(".5 + 2. * 1e-1") == std::bit_cast<std::uint64_t>(.5 + 2. * 1e-1));
  CHECK(value_of("WARP_SZ * 2") == 64);
}

TEST_CASE("operators bind as in C") {
  CHECK(value_of("1 + 2 * 3 << 2") == 28);
  CHECK(value_of("10 - 3 - 2") == 5);
  CHECK(value_of("1 | 6 ^ 3 & 2") == 5);
  CHECK(value_of("1 < 2 == 1 && !0") == 1);
  CHECK(value_of("0 ? 1 : 0 ? 2 : 3") == 3);
}

TEST_CASE("one unsigned operand makes an operation unsigned") {
  CHECK(value_of("-8 >> 1") == static_cast<std::uint64_t>(-4));
  CHECK(value_of("(.u64)-8 >> 60") == 15);
  CHECK(value_of("~0 >> 60") == 15);
  CHECK(value_of("-1 < 0") == 1);
  CHECK(value_of("-1 < 0U") == 0);
  CHECK(value_of("-7 / 2") == static_cast<std::uint64_t>(-3));
  CHECK(value_of("-1 % 10") == 5);
  CHECK(value_of("(.s64)0x8000000000000000 / -1") == std::uint64_t{1} << 63);
}

TEST_CASE("white space may stand between any two tokens") {
  const isa::Module module = load(kernel("mov\n.u32\nr\n,\n%tid\n.y\n;ld .global/**/.u32 r,[ a + - 4 ];"));
  CHECK(body_of(module, "k") == "mov.u32 r, %tid.y\nld.global.u32 r, [a+-4]\n");
}

TEST_CASE("a wrong constant is explained") {
  check_refused(kernel("mov.u32 r, 09;"), "a number that starts with 0 is octal");
  check_refused(kernel("mov.f32 r, 0.5f;"), "a float has no suffix: write '0.5'");
  check_refused(kernel("mov.f32 r, 0f3F80;"), "'0f' takes exactly 8 hexadecimal digits");
  check_refused(kernel("mov.u64 a, 0x10000000000000000;"), "does not fit in 64 bits");
  check_refused(kernel("mov.u32 r, 1 / 0;"), "2:14: error: division by zero");
  check_refused(kernel("mov.f32 r, 1.0 + 1;"), "cannot mix integers and floats");
  check_refused(kernel("mov.u32 r, " + std::string(65, '(') + "1" + std::string(65, ')') + ";"), "more than 64 levels");
}

TEST_CASE("a common slip is explained") {
  check_refused(kernel("mov.u32 r, r\n.reg .b32 s;"), "2:13: error: expected ';' at the end of the statement");
  check_refused(kernel("mov.u32 r r;"), "is a ',' missing before it?");
  check_refused(kernel("ld.u32 r, [a-4];"), "a negative offset is written '+-'");
  check_refused(kernel("ld.u32 r, [a+r];"), "compute the sum into a register first");
  check_refused(kernel("r = 1;"), "an instruction is written 'opcode result, operand, ...;'");
  check_refused(kernel("mov.u32 r, \u22121;"), "use the ASCII minus sign");
  check_refused(kernel("\x1b[32mret;"), "save the text without colours");
  check_refused(kernel("# remark"), "a comment starts with //");
  check_refused(kernel("#define N 4"), "'#define' needs a preprocessor");
  check_refused(kernel("/* open"), "2:1: error: this comment is never closed");
  check_refused(kernel(".u32 s;"), "a declaration needs a state space");
  check_refused(".entry k() { trap;", "1:12: error: this '{' is never closed");
  check_refused(".entry k(.param .u64", "but the file ends here");
}

}  // namespace
}  // namespace warpemu::frontend::testing
