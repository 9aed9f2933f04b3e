// The corners of what one lane computes, as the PTX manual defines them or an H100 showed them.
// tests/conformance/reference replays every form over many operands.
#include <initializer_list>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include "isa/families/families.hpp"
#include "tests/isa/one_lane.hpp"

namespace warpemu::isa {
namespace {

constexpr std::uint64_t ones = ~std::uint64_t{0};

struct Example {
  std::string statement;
  Values sources;
  std::uint64_t result;
  std::uint64_t second_result = 0;
};

void check(std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    INFO(example.statement, " of ", example.sources[0]);
    const auto [result, second_result] = OneLane(example.statement).results(example.sources);
    CHECK(result == example.result);
    CHECK(second_result == example.second_result);
  }
}

TEST_CASE("integers") {
  check({
      {"div.s32 d, a, b", {0x80000000, 0xffffffff}, 0x80000000},
      {"div.s64 d, a, b", {1ULL << 63, ones}, 1ULL << 63},
      {"rem.s64 d, a, b", {1ULL << 63, ones}, 0},
      {"div.u32 d, a, b", {0xfffffffd, 0xfffffffe}, 0},
      {"div.s16 d, a, b", {0xfff9, 0}, 0xffff},
      {"rem.u64 d, a, b", {7, 0}, ones},
      {"rem.s32 d, a, b", {0xfffffff9, 2}, 0xffffffff},
      {"mul.hi.s64 d, a, b", {ones, 5}, ones},
      {"mul24.hi.s32 d, a, b", {0x7f800000, 0x10000}, 0xff800000},
      {"add.sat.s32 d, a, b", {0x7fffffff, 1}, 0x7fffffff},
      {"add.u16x2 d, a, b", {0x0001ffff, 0x00010001}, 0x00020000},
      {"min.relu.s16x2 d, a, b", {0x0005ffff, 0x00070003}, 0x00050000},
      {"dp2a.hi.s32.u32 d, a, b, c", {0x0002ffff, 0xff030000, 1}, 508},
  });
}

TEST_CASE("the carry flag means no borrow after a subtraction") {
  check({
      {"add.cc.u64 d, a, b", {ones, 1}, 0, 1},
      {"addc.cc.u32 d, a, b", {0xffffffff, 0, 1}, 0, 1},
      {"sub.cc.u32 d, a, b", {5, 5}, 0, 1},
      {"sub.cc.u32 d, a, b", {4, 5}, 0xffffffff, 0},
      {"subc.u32 d, a, b", {0, 0, 0}, 0xffffffff},
      {"madc.hi.cc.s32 d, a, b, c", {0xffffffff, 1, 0, 1}, 0, 1},
  });
}

TEST_CASE("bits") {
  check({
      {"shl.b16 d, a, b", {1, 0x10000}, 0},
      {"shr.s64 d, a, b", {1ULL << 63, 64}, ones},
      {"shf.l.clamp.b32 d, a, b, c", {1, 2, 33}, 1},
      {"shf.r.wrap.b32 d, a, b, c", {2, 1, 33}, 0x80000001},
      {"bfe.s32 d, a, b, c", {0x80000000, 28, 8}, 0xfffffff8},
      {"bfe.u32 d, a, b, c", {0xff, 0x104, 0x102}, 3},
      {"bfe.u64 d, a, b, c", {0xff, 0x104, 0x102}, 0},
      {"bfi.b32 d, a, b, c, e", {0xff, 0, 30, 5}, 0xc0000000},
      {"bfind.s32 d, a", {0xffffffff}, 0xffffffff},
      {"bfind.shiftamt.u64 d, a", {1}, 63},
      {"brev.b64 d, a", {0x13}, 0xc8ULL << 56},
      {"fns.b32 d, a, b, c", {0xaaaaaaaa, 2, 0xffffffff}, 1},
      {"fns.b32 d, a, b, c", {0x51d0f4e1, 1, 0x80000000}, 0},
      {"prmt.b32 d, a, b, c", {0x80332211, 0x77665544, 0xb740}, 0xff774411},
      {"lop3.and.b32 d|p, a, b, c, e, q", {0xf0, 0xcc, 0xaa, 0x1b, 1}, 0xffffff1b, 1},
  });
}

TEST_CASE("comparisons") {
  check({
      {"setp.ne.f32 p|q, a, b", {0x7fc00000, 0}, 0, 1},
      {"setp.ltu.and.f32 p|q, a, b, c", {0x7fc00000, 0, 1}, 1, 0},
      {"setp.eq.ftz.f16x2 p|q, a, b", {0x80013c00, 0}, 0, 1},
      {"set.lo.f16.u16 d, a, b", {1, 0xffff}, 0x3c00},
      {"set.gt.u32.bf16x2 d, a, b", {0x3f800000, 0}, 0xffff0000},
      {"slct.u32.f32 d, a, b, c", {1, 2, 0x7fc00000}, 2},
      {"slct.ftz.u32.f32 d, a, b, c", {1, 2, 0x80000001}, 1},
      {"testp.normal.f32 p, a", {0}, 1},
  });
}

TEST_CASE("NaNs and signed zeros") {
  check({
      {"add.f32 d, a, b", {0xffc00001, 0}, 0x7fffffff},
      {"neg.f32 d, a", {0x7fc00001}, 0x7fffffff},
      {"copysign.f32 d, a, b", {0x80000000, 0x7f800001}, 0xff800001},
      {"sub.rz.f64 d, a, b", {0, 0x7ff0000000000001}, 0x7ff8000000000001},
      {"abs.f64 d, a", {0xfff0000000000001}, 0xfff8000000000001},
      {"mul.f64 d, a, b", {0, 0x7ff0000000000000}, 0xfff8000000000000},
      {"min.f32 d, a, b", {0, 0x80000000}, 0x80000000},
      {"max.f64 d, a, b", {0x7ff0000000000001, 5}, 5},
      {"max.NaN.f16 d, a, b", {0xfe00, 0x3c00}, 0x7fff},
      {"min.xorsign.abs.f32 d, a, b", {0xffc00000, 0x3f800000}, 0xbf800000},
      {"add.sat.f32 d, a, b", {0x7fc00000, 0}, 0},
      {"fma.rn.relu.bf16x2 d, a, b, c", {0xffc0bf80, 0x3f803f80, 0}, 0x7fff0000},
      {"fma.rn.oob.f16x2 d, a, b, c", {0x7ff73c00, 0x3c003c00, 0x3c007ff7}, 0x00007fff},
      {"fma.rn.oob.f16 d, a, b, c", {0xfff7, 0x4056, 0xafa0}, 0},
      {"fma.rn.oob.bf16 d, a, b, c", {0xfff7, 0xfff7, 0x40c0}, 0},
  });
}

TEST_CASE("a result is flushed when it is subnormal under an unbounded exponent") {
  check({
      {"mul.rn.f32 d, a, b", {0x00800000, 0x3f7fffff}, 0x00800000},
      {"mul.rn.ftz.f32 d, a, b", {0x00800000, 0x3f7fffff}, 0},
      {"mul.rp.ftz.f32 d, a, b", {0x00800000, 0x3f7fffff}, 0},
      {"fma.rn.ftz.f32 d, a, b, c", {0x80800000, 0x3f7fffff, 0}, 0x80000000},
      {"mul.rn.ftz.f32 d, a, b", {0x00800001, 0x3f7ffffe}, 0x00800000},
      {"mul.f16 d, a, b", {0x0400, 0x3bff}, 0x0400},
      {"mul.ftz.f16 d, a, b", {0x0400, 0x3bff}, 0},
  });
}

TEST_CASE("conversions") {
  check({
      {"cvt.sat.u8.s32 d, a", {0xffffffff}, 0},
      {"cvt.sat.s64.u64 d, a", {ones}, ones >> 1},
      {"cvt.rni.s8.f32 d, a", {0x43000000}, 0x7f},
      {"cvt.rzi.u32.f32 d, a", {0x7fc00000}, 0},
      {"cvt.rzi.u16.f64 d, a", {0x7ff8000000000000}, 0x8000},
      {"cvt.rp.ftz.f16.f32 d, a", {1}, 1},
      {"cvt.rp.ftz.bf16.f32 d, a", {1}, 0},
      {"cvt.ftz.f64.f32 d, a", {0xffc00001}, 0x7fffffffe0000000},
      {"cvt.f32.bf16 d, a", {0x7f81}, 0x7f810000},
      {"cvt.rn.f16.f64 d, a", {0x3ff0020000000001}, 0x3c01},
      {"cvt.rna.tf32.f32 d, a", {0x7f800001}, 0x7f800000},
      {"cvt.rna.tf32.f32 d, a", {0x3f801000}, 0x3f802000},
      {"cvt.rn.satfinite.e4m3x2.f32 d, a, b", {0xff800000, 0x7fc00000}, 0xfe7f},
      {"cvt.pack.sat.s4.s32.b32 d, a, b, c", {9, 0xfffffff0, 0xabcdef12}, 0xcdef1278},
  });
}

TEST_CASE("video instructions") {
  check({
      {"vadd4.u32.u32.u32.sat d, a, b, c", {0xff010203, 0x01010101, 0}, 0xff020304},
      {"vabsdiff4.u32.u32.u32.add d, a, b, c", {0x01020304, 0x04030201, 100}, 108},
      {"vavrg2.s32.s32.s32 d.h1, a.h01, b.h22, c", {0x0000fffd, 0, 0x12345678}, 0xfffe5678},
      {"vsub.s32.u32.s32 d.b1, a.b3, b.h1, c", {0x05000000, 0xffff0000, 0xffffffff}, 0xffff06ff},
      {"vmad.s32.s32.s32.shr7 d, -a.b0, b.b0, c", {0x80, 2, 128}, 3},
      // Here the H100 departs from the manual.
      {"vadd.u32.u32.u32.sat d, a, b", {0xffffffff, 2}, 1},
      {"vadd.u32.u32.u32 d.h1, a, b, c", {0x00050006, 0, 0x12345678}, 0x00055678},
      {"vsub.s32.u32.u32.sat d.b0, a, b, c", {1, 2, 0}, 0x7f},
      {"vshl.u32.u32.u32.sat.clamp d, a, b", {4, 32}, 0},
      {"vshr.u32.u32.u32.sat.wrap.min d, a, b, c", {0x80000000, 0x80000000, 0x877c72ab}, 0x877c72ab},
      {"vmad.u32.u32.u32.sat d, a, b, c", {0xffffffff, 1, 0}, 0},
  });
}

TEST_CASE("atomic updates") {
  const auto update = [](std::string_view opcode, Space space, std::uint64_t old, std::uint64_t b,
                         std::uint64_t c = 0) {
    REQUIRE(!matches_of(opcode).empty());
    return atomic_function(matches_of(opcode).front().modifiers, space)(old, b, c);
  };
  using enum Space;
  CHECK(update("atom.inc.u32", global, 7, 7) == 0);
  CHECK(update("atom.dec.u32", global, 9, 7) == 7);
  CHECK(update("atom.min.s64", global, 1, ones) == ones);
  CHECK(update("atom.cas.b16", global, 5, 0x10005, 9) == 9);
  CHECK(update("atom.cas.b64", global, 5, 0x100000005, 9) == 5);
  CHECK(update("atom.add.f32", global, 1, 1) == 0);
  CHECK(update("atom.add.f32", shared, 1, 1) == 2);
  CHECK(update("atom.add.f64", global, 0, 0x7ff0000000000001) == 0x7ff0000000000001);
  CHECK(update("atom.add.f64", shared, 0, 0x7ff0000000000001) == 0x7ff8000000000001);
  CHECK(update("atom.add.noftz.f16x2", global, 0x3c000001, 0x3c000001) == 0x40000002);
}

/// An instruction of the pattern, with modifiers drawn at random.
std::string any_opcode(const Pattern& pattern, std::mt19937_64& random) {
  std::string opcode(pattern.form->mnemonic);
  bool filled = false;
  for (const Slot& slot : pattern.slots) {
    if (!slot.tied_to_previous) filled = !slot.optional || random() % 2 == 0;
    if (filled) opcode.append(".").append(slot.words[random() % slot.words.size()]);
  }
  return opcode;
}

/// Gives an instruction extreme sources twice, the second time with noise in the bits above each one's type.
void check_ignores_upper_bits(const Match& match, std::mt19937_64& random) {
  constexpr std::uint64_t extremes[] = {0, ones, 1, 32, 0x8000, 0x80000000, 1ULL << 63, 0x7f800000, 0x7ffULL << 52};
  std::string statement(match.pattern->form->mnemonic);
  for (const std::string_view word : match.modifiers.words) statement.append(".").append(word);
  statement += " d";
  Values clean;
  Values noisy;
  const auto draw = [&](unsigned bits) {
    const std::uint64_t mask = ones >> (64 - bits);
    clean.push_back((random() % 4 == 0 ? random() : extremes[random() % std::size(extremes)]) & mask);
    noisy.push_back(clean.back() | (random() & ~mask));
  };
  for (const OperandRule& source : std::span(match.operands).subspan(1)) {
    statement += ", a";
    draw(bits_of(source.type));
  }
  if (match.pattern->form->reads_carry) draw(1);
  const OneLane run(statement);
  INFO(statement);
  REQUIRE(run(clean) == run(noisy));
}

TEST_CASE("no form traps on extreme sources, or reads the bits above their types") {
  using families::bits, families::compare, families::convert, families::floating, families::half, families::integer,
      families::video;
  std::mt19937_64 random(4);
  for (const Family* family : {&integer, &bits, &compare, &floating, &half, &convert, &video}) {
    for (const Page& page : family->pages) {
      for (const Pattern& pattern : patterns_of(page.forms.begin()->mnemonic)) {
        for (int i = 0; i < 100 && pattern.page == &page; ++i) {
          const auto matches = matches_of(any_opcode(pattern, random));
          const auto match = std::ranges::find(matches, &pattern, &Match::pattern);
          REQUIRE(match != matches.end());
          check_ignores_upper_bits(*match, random);
        }
      }
    }
  }
}

}  // namespace
}  // namespace warpemu::isa
