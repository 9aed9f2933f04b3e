// Kernels at the JIT's limits, past which the interpreter has to take over.

#include "emulator/jit/emission/emit.hpp"
#include "runtime/api/state.hpp"
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

constexpr std::uint32_t threads = 64;

std::string kernel_of(const std::string& body) {
  return entry("k", ".reg .b32 %v<4000>;" + body + "st.global.u32 [%mine], %r0;");
}

void check_engines_agree(const std::string& body, const std::string& callees = "") {
  const auto run = [&](Engine engine) {
    return Rig(callees + kernel_of(body), threads, {.engine = engine}).run({{1}, {threads}});
  };
  CHECK(run(Engine::jit) == run(Engine::interpreter));
}

/// Of what LLVM would be given.
std::size_t text_bytes(const std::string& body) {
  const Rig rig(kernel_of(body), threads);
  const Kernel kernel = rig.module.kernel("k");
  const auto& state = internal::Access::state(kernel);
  const auto emitted = emulator::jit::emit_kernel(state.module->executable(state.index), {threads, 1, 1});
  return emitted ? emitted->text.size() : 0;
}

TEST_CASE("recursion with huge frames does not overrun the host's stack") {
  const std::string callee =
      ".func (.reg .b64 r) f(.reg .b64 a, .reg .b32 d) { .reg .b64 v<1101>; .reg .pred p; "
      "mov.u64 r, a; setp.eq.u32 p, d, 0; @p ret; mov.u64 v0, a;" +
      repeated(550, "xor.b64 v1100, v{0}, 77{0}; add.u64 v{1}, v1100, a;") + "sub.u32 d, d, 1; call (r), f, (a, d);" +
      repeated(550, "xor.b64 r, r, v{0}; add.u64 r, r, r;") + "ret; }";
  check_engines_agree("cvt.u64.u32 %rd0, %t; call (%rd0), f, (%rd0, 31); cvt.u32.u64 %r0, %rd0;", callee);
}

TEST_CASE("the text for a kernel with thousands of blocks stays small") {
  const std::string many_live =
      repeated(200, "mad.lo.u32 %v{0}, %t, %t, {0};") +
      repeated(2500,
               "setp.eq.u32 %p0, %r0, {0}; @%p0 bra L{0}; add.u32 %r0, %r0, %t; st.global.u32 [%mine], %r0; L{0}:") +
      repeated(200, "add.u32 %r0, %r0, %v{0};");
  const std::string many_barriers = repeated(
      1200, "setp.eq.u32 %p0, %t, {0}; @%p0 bra L{0}; mul.lo.u32 %r0, %r0, %t; add.u32 %r0, %r0, 1; L{0}: bar.sync 0;");
  constexpr std::size_t most_bytes = 8 << 20;
  CHECK(text_bytes(many_live) < most_bytes);
  CHECK(text_bytes(many_barriers) < most_bytes);
}

TEST_CASE("a region has only so many branches that may divide a warp") {
  const auto bytes_for = [](unsigned cases) {
    return text_bytes(repeated(cases, "setp.eq.u32 %p0, %t, {0}; @%p0 bra L{0};") +
                      repeated(cases, "L{0}: st.global.u32 [%mine], {0}; mov.u32 %r0, {1}; bra END;") + "END:");
  };
  CHECK(bytes_for(1000) < bytes_for(500) * 5 / 4);
}

TEST_CASE("lanes that wait beyond the end of a region go on in the interpreter") {
  // The first warp jumps over the long part as a whole, and the second is divided.
  const std::string body = "mov.u32 %r0, %n; setp.lt.u32 %p0, %t, 40; @%p0 bra FAR;" +
                           repeated(7000, "add.u32 %r0, %r0, %b;") +
                           "FAR: add.u32 %r0, %r0, %t; setp.lt.u32 %p0, %t, 9; @%p0 bra END; "
                           "st.global.u32 [%mine], 1; mul.lo.u32 %r0, %r0, %r0; END:";
  REQUIRE(text_bytes(body) != 0);
  check_engines_agree(body);
}

TEST_CASE("the analysis gives up on a value that takes thousands of trips to pass through a loop's registers") {
  check_engines_agree("LOOP:" + repeated(1200, "add.u32 %v{0}, %v{1}, 1;") +
                      "mul.lo.u32 %v1200, %t, %t; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 1300; @%p0 bra LOOP;"
                      "mov.u32 %r0, %v0;");
}

TEST_CASE("what would take the analysis far longer than its steps suggest is left to the interpreter") {
  const std::string empty_blocks = "l: .branchtargets " + repeated(20'000, "L{0},") + "L20000; brx.idx %t, l;" +
                                   repeated(20'000, "L{0}: bra L{1};") + "L20000:";
  const std::string ladder_of_loops =
      "setp.eq.u32 %p0, %t, 99; L0:" + repeated(3000, "L{1}: st.global.u32 [%mine], %v{0}; @%p0 bra L{0};");
  const std::string dead_registers = ".reg .b32 %dead<50000>;" + repeated(50'000, "add.u32 %dead{0}, %t, 1;") +
                                     repeated(12'000, "add.u32 %r0, %r0, %t;");
  CHECK(text_bytes(empty_blocks) == 0);
  CHECK(text_bytes(ladder_of_loops) == 0);
  CHECK(text_bytes(dead_registers) == 0);
}

TEST_CASE("a kernel on which LLVM 19 goes round in circles still runs") {
  const std::string ptx = entry("k", R"(
      mov.u32 %r0, %laneid; and.b32 %r1, %r0, 1; setp.ne.u32 %p0, %r1, 0; add.u32 %r2, %r0, 1; mov.u32 %r3, 0;
    STEP:
      setp.eq.u32 %p1, %r2, 1; @%p1 bra DONE;
      and.b32 %r1, %r2, 1; setp.ne.u32 %p0, %r1, 0; @%p0 mad.lo.u32 %r2, %r2, 3, 1; @!%p0 shr.u32 %r2, %r2, 1;
      add.u32 %r3, %r3, 1; bra STEP;
    DONE:
      @%p0 mad.lo.u32 %r2, %r2, 3, 1; bar.warp.sync 0xffffffff; st.global.u32 [%mine], %r3;)");
  const Words collatz_steps{0, 1, 7, 2, 5, 8, 16, 3};
  CHECK(Rig(ptx, 8, {.engine = Engine::jit}).run({{1}, {8}}) == collatz_steps);
}

}  // namespace
}  // namespace warpemu::test
