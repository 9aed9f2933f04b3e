// What `check_instruction` accepts, the shape that it gives operands, and what it says about mistakes.
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "isa/families/families.hpp"
#include "tests/frontend/validation/statement.hpp"

namespace warpemu::frontend::testing {
namespace {

using isa::Type;
using Kind = isa::Operand::Kind;

std::vector<isa::Operand> operands_of(const std::string& statement) {
  const LoadResult result = load_statement(statement);
  REQUIRE_MESSAGE(result.module.has_value(), complaint_about(statement));
  return result.module->functions.back().body.back().operands;
}

void expect(const std::string& statement, const std::string& words, const Target& target = {}) {
  const std::string complaint = complaint_about(statement, target);
  CHECK_MESSAGE(complaint.find(words) != std::string::npos, statement, " gave: ", complaint);
}

TEST_CASE("every example is legal, or is named as unsupported") {
  for (const isa::Family* family : isa::families::all) {
    for (const isa::Page& page : family->pages) {
      const std::string example(page.example);
      if (family == &isa::families::unsupported) {
        expect(example, "is unsupported: it needs sm_1");
      } else {
        CHECK_MESSAGE(complaint_about(example) == "", example);
      }
    }
  }
}

TEST_CASE("constants become the bits of their operand's type") {
  CHECK(operands_of("add.s16 %rs1, %rs1, -2;")[2].value == 0xfffe);
  CHECK(operands_of("add.f32 %f1, %f1, 0.1;")[2].value == 0x3dcccccd);
  CHECK(operands_of("mov.f32 %f1, 0f7f800001;")[1].value == 0x7f800001);
  CHECK(operands_of("mov.b64 %rd1, 1.0;")[1].value == 0x3ff0000000000000);
  CHECK(operands_of("mov.pred %p1, -1;")[1].value == 1);
  CHECK(operands_of("mov.b64 %rd1, {%f1, 0f3f800000};")[1].elements[1].value == 0x3f800000);
  CHECK(operands_of("add.u32 %r1, %r1, WARP_SZ;")[2].value == 32);
}

TEST_CASE("a constant that ptxas does not convert keeps its bits, with a warning") {
  // Read from the code that ptxas 13.0 makes for sm_90.
  CHECK(operands_of("add.f64 %fd1, %fd1, 0f3fc12345;")[2].value == 0x3fc12345);
  CHECK(operands_of("st.v2.b32 [%rd1], {%f1, 1.3};")[1].elements[1].value == 0xcccccccd);
  CHECK(operands_of("call (%r1), twice, (1.4);")[2].elements[0].value == 0x66666666);
  CHECK(load_statement("mov.b64 %rd1, {%f1, 1.1};").diagnostics.size() == 1);
  CHECK(load_statement("st.v2.f32 [%rd1], {%f1, 1.1};").diagnostics.empty());
}

TEST_CASE("an integer that ptxas ignores after a fetch's coordinates gets a warning") {
  const std::string fetch = "tex.1d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%rd1, {%f1}], ";
  CHECK(operands_of(fetch + "1;").back().kind == Kind::absent);
  CHECK(load_statement(fetch + "1;").diagnostics.size() == 1);
  CHECK(load_statement(fetch + "{1};").diagnostics.empty());
}

TEST_CASE("operands get the type that the instruction uses") {
  const auto wide = operands_of("mad.wide.s32 %rd1, %r1, %r2, %rd2;");
  CHECK((wide[0].type == Type::s64 && wide[0].is_result && wide[1].type == Type::s32 && !wide[1].is_result));
  const auto load = operands_of("ld.shared.s8 %rd1, [%u1+4];");
  CHECK((load[0].type == Type::s8 && load[1].elements[0].type == Type::u32 && load[1].value == 4));
  const auto unpack = operands_of("mov.b64 {_, %r1}, %rd1;");
  CHECK((unpack[0].is_result && unpack[0].elements[0].type == Type::b32 && unpack[0].elements[1].is_result));
}

TEST_CASE("operands line up with the form") {
  const auto setp = operands_of("setp.lt.u32 %p1, %r1, 4;");
  CHECK((setp[0].kind == Kind::pair && setp[0].elements[1].kind == Kind::absent));
  const auto barrier = operands_of("bar.red.popc.u32 %r1, 0, !%p1;");
  CHECK((barrier[2].kind == Kind::absent && barrier[3].negated));
  const auto copy = operands_of("cp.async.ca.shared.global.L2::cache_hint [%r1], [%rd1], 4, %rd2;");
  CHECK((copy[3].kind == Kind::absent && copy[4].kind == Kind::reg));
  const auto tex = operands_of("tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%rd1, {%f1, %f2, %f2, %f2}], %f5;");
  CHECK((tex[1].elements[1].kind == Kind::absent && tex[1].elements[2].elements.size() == 2));
  CHECK((tex[5].kind == Kind::absent && tex[6].kind == Kind::reg));
  CHECK(operands_of("ld.global.b32 {%r1}, [%rd1];")[0].kind == Kind::reg);
  const auto indexed = operands_of("ld.global.u32 %r1, table[3];")[1];
  CHECK((indexed.kind == Kind::address && indexed.value + indexed.elements[0].value == 12));
  const auto call = operands_of("call (%r1), twice, (7);");
  CHECK((call.size() == 4 && call[0].elements[0].is_result && call[2].elements[0].type == Type::b32));
}

TEST_CASE("a wrong opcode is explained") {
  expect("mull.lo.u32 %r1, %r1, 3;", "unknown instruction 'mull' | did you mean 'mul'?");
  expect("ld.gloabl.u32 %r1, [%rd1];", "did you mean '.global'?");
  expect("cvt.f32.s32 %f1, %r1;", "needs a rounding modifier | add .rn, .rz, .rm or .rp");
  expect("div.f32 %f1, %f1, %f1;", "needs a rounding modifier: write 'div.rn.f32'");
  expect("sin.f32 %f1, %f1;", "today it is written sin.approx");
  expect("st.global.u32 %r1, [%rd1];", "the address comes first");
  expect("cvt.s32.f32 %r1, %f1;", "add .rni, .rzi, .rmi or .rpi");
  expect("cvt.rn.s32.f32 %r1, %f1;", "use .rni");
  expect("mul.u32 %r1, %r1, 4;", "needs .lo, .hi or .wide");
  expect("add %r1, %r1, 1;", "needs a type");
  expect("add.rn.rz.f32 %f1, %f1, %f1;", "'.rn' and '.rz' exclude each other");
  expect("add.ftz.ftz.f32 %f1, %f1, %f1;", "written twice");
  expect("add.sat.u32 %r1, %r1, 1;", "'.sat' does not go with 'add.u32'");
  expect("and.u32 %r1, %r1, 31;", "has no type '.u32' | it takes .b16, .b32, .b64 or .pred");
  expect("st.const.u32 [limit], %r1;", "has no state space '.const'");
  expect("ld.shared.L2::64B.u32 %r1, [%r1];", "for global memory");
}

TEST_CASE("versions and targets are enforced") {
  expect("redux.sync.add.u32 %r1, %r1, -1;", "needs sm_80", {"7.0", "sm_75"});
  expect("ld.shared::cta.u32 %r1, [%r1];", "'.shared::cta' in 'ld.shared::cta.u32' needs PTX 7.8", {"7.0", "sm_80"});
  expect("mbarrier.arrive.b64 %rd1, [%rd1], 2;", "with the operand 'count' needs sm_90", {"8.0", "sm_80"});
  expect("wgmma.fence.sync.aligned;", "needs sm_90a", {"8.0", "sm_90"});
  expect("mov.u32 %r1, %cluster_ctarank;", "needs sm_90", {"8.0", "sm_80"});
  expect("shfl.up.b32 %r1, %r1, 1, 0;", "needs sm_30", {"4.3", "sm_20"});
  expect("shfl.up.b32 %r1, %r1, 1, 0;", "removed in PTX 6.4 for sm_70", {"6.4", "sm_70"});
  CHECK(complaint_about("shfl.up.b32 %r1, %r1, 1, 0;", {"6.3", "sm_70"}) == "");
  CHECK(complaint_about("shfl.up.b32 %r1, %r1, 1, 0;", {"9.0", "sm_60"}) == "");
}

TEST_CASE("a wrong operand is explained") {
  expect("add.u32 %r1, 1;", "takes 3 operands, not 2");
  expect("add.s32 %r1, %r1, %f1;", "'%f1' is .f32, but 'add.s32' needs .s32");
  expect("add.u64 %rd1, %rd1, %r1;", "convert it with 'cvt'");
  expect("mul.f32 %f1, %f1, 2;", "write 2.0");
  expect("mov.b32 %r1, 1.5;", "needs an integer constant");
  expect("mov.u32 5, %r1;", "must be a register");
  expect("mov.u32 %tid.x, %r1;", "read-only");
  expect("add.u32 %r1, %tid.x, 1;", "copy it to a register with 'mov.u32'");
  expect("add.u32 %r1, limit, 1;", "load its value with 'ld'");
  expect("add.u32 _, %r1, 1;", "cannot take '_'");
  expect("add.f32 %f1, %f1, -%f2;", "cannot negate");
  expect("ld.global.u32 %r1, %rd1;", "write '[%rd1]'");
  expect("ld.global.u32 %r1, table;", "write '[table]'");
  expect("ld.global.u32 %r1, [tile];", "use 'ld.shared'");
  expect("ld.global.u32 %r1, [%f1];", "integer register");
  expect("ld.global.u32 %r1, [%r1];", "a global address has 64 bits, but this register has 32");
  expect("st.u32 [%r1], 1;", "or name the state space");
  expect("st.v2.u32 [%rd1], {%tid.x, 1};", "cannot read a special register");
  expect("cvta.global.u64 %rd1, tile;", "is in .shared memory");
  expect("st.param.u64 [out], %rd1;", "read-only");
  expect("ld.global.v4.f32 {%f1, %f2}, [%rd1];", "a vector of 4 here | this one has 2");
  expect("mov.b64 %rd1, {%r1, %rs1};", "mixes .b32 with .b16");
  expect("ld.v2.s32 {%f1, %f2}, [%rd1];", "needs a vector of .s32 here | these registers are .f32");
  expect("ld.global.u32 %r1, table[out];", "an index must be a constant or an integer register");
  expect("bar.sync 16;", "from 0 to 15");
  expect("brx.idx %r1, DONE;", ".branchtargets");
}

TEST_CASE("a call is checked against what it calls") {
  expect("call (%r1), twice, (%r1, %r2);", "'twice' has 1 argument, but the call has 2");
  expect("call twice, (%r1);", "has 1 result");
  expect("call (%r1), twice, (%rd1);", "argument 1 of 'twice'");
  expect("call k, (%rd1);", "is a kernel");
  expect("call (%r1), %rd1, (%r1);", ".callprototype");
  expect("both: .calltargets twice; call (%r1), %rd1, (%rd1), both;", "argument 1 of 'twice'");
  expect("f: .callprototype _ (.param .b64 _); call %rd1, (out), f;", "cannot pass on its own .param");
  expect(".param .b32 a; @%p1 st.param.b32 [a], 1;", "cannot have a guard");
  const std::string prototype = "f: .callprototype _ (.param .align 8 .b8 _[16]); ";
  expect(prototype + ".param .align 8 .b8 a[8]; call %rd1, (a), f;", "an array of 16 bytes");
  CHECK(complaint_about(prototype + ".param .align 8 .b8 a[16]; call %rd1, (a), f;") == "");
}

}  // namespace
}  // namespace warpemu::frontend::testing
