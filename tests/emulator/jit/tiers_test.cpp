// When compiled code takes over, and that it faults and stops as the interpreter does.
#include "emulator/jit/variants.hpp"
#include "runtime/api/state.hpp"
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

bool is_compiled(const Rig& rig, std::uint32_t threads) {
  const Kernel kernel = rig.module.kernel("k");
  const auto& state = internal::Access::state(kernel);
  return state.module->variants(state.index).find({threads, 1, 1}) != nullptr;
}

TEST_CASE("a short run is never compiled, and a long launch is while it runs") {
  Rig rig(entry("k", "mad.lo.u32 %r0, %i, %i, %n; st.global.u32 [%out], %r0;"), 1, {.threads = 1});
  rig.run({{100}, {64}});
  CHECK_FALSE(is_compiled(rig, 64));
  rig.launch({{0x7fffffff, 65535}, {64}});
  while (!is_compiled(rig, 64)) REQUIRE_FALSE(rig.device.synchronize_for(std::chrono::milliseconds(5)));
  CHECK_FALSE(is_compiled(rig, 32));
  rig.device.interrupt();
  CHECK(rig.fault().fault().kind == Fault::Kind::interrupted);
}

TEST_CASE("both engines report a fault in the same words") {
  const std::string callees =
      ".func inner(.reg .b64 p) { st.u32 [p], 1; ret; }\n.func outer(.reg .b64 p) { call inner, (p); ret; }\n"
      ".func again() { call again; ret; }\n";
  for (const char* body : {
           "ld.global.u32 %r0, [%mine];\nst.global.u32 [%mine + 4], %r0;",
           "ld.global.u32 %r0, [%mine + -4]; st.global.u32 [%mine], %r0;",
           "ld.global.u32 %r0, [%mine + 2]; st.global.u32 [%mine], %r0;",
           "mul.lo.u32 %r0, %t, %t; mad.wide.u32 %rd0, %r0, 4, %out; st.global.u32 [%rd0], 1;",
           ".shared .u32 s[90]; mov.u32 %r0, s; mad.lo.u32 %r0, %t, 4, %r0; bar.sync 0; st.shared.u32 [%r0], 1;",
           "bar.sync 0; call outer, (%mine);",
           "call again;",
           "setp.eq.u32 %p0, %t, 70; @%p0 trap;",
           "setp.lt.u32 %p0, %t, 40; @%p0 bar.sync 1; bar.sync 0;",
           // Each warp overruns, the first of them in its second trip.
           "LOOP: st.global.u32 [%mine], 1; add.u64 %mine, %mine, 512; bra LOOP;",
           "setp.ge.u32 %p0, %t, 64; @%p0 trap; setp.eq.u32 %p0, %t, 5;\n@%p0 st.global.u32 [%out + 4000], 1;",
       }) {
    CAPTURE(std::string(body));
    const auto report_of = [&](Engine engine) {
      Rig rig(callees + entry("k", body), 100, {.engine = engine});
      rig.launch({{1}, {128}});
      return std::string(rig.fault().what());
    };
    CHECK(report_of(Engine::jit) == report_of(Engine::interpreter));
  }
}

TEST_CASE("a timeout stops compiled loops, recursion and huge grids") {
  const std::string tree =
      ".func tree(.reg .b32 n) { .reg .pred p; setp.eq.u32 p, n, 0; @p ret; sub.u32 n, n, 1; "
      "call tree, (n); call tree, (n); call tree, (n); ret; }";
  for (const char* body : {"LOOP: bra LOOP;", "LOOP: bar.sync 0; bra LOOP;", "call tree, (30);", "ret;"}) {
    Rig rig(tree + entry("k", body), 1, {.engine = Engine::jit, .timeout = 0.2});
    rig.launch({{0x7fffffff, 65535}, {64}});
    CHECK(rig.fault().fault().kind == Fault::Kind::timeout);
    CHECK(is_compiled(rig, 64));
  }
}

TEST_CASE("compiled code notices that a heap block has been freed") {
  Rig rig(
      ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p); .global .u64 block;" +
          entry("k",
                "call (%rd0), malloc, (4); st.global.u64 [block], %rd0; ld.global.u64 %rd1, [block]; "
                "LOOP: st.global.u32 [%rd1], 1; call free, (%rd1); bra LOOP;"),
      1, {.engine = Engine::jit});
  rig.launch({});
  CHECK_MENTIONS(rig.fault(), "store of 4 bytes");
}

TEST_CASE("a kernel too long for one region goes on in the interpreter") {
  std::string body = "mov.u32 %r0, %t;";
  for (int i = 0; i < 7000; ++i) body += "add.u32 %r0, %r0, %n;";
  CHECK(Rig(entry("k", body + "st.global.u32 [%mine], %r0;"), 2, {.engine = Engine::jit}).run({{1}, {2}}, 3) ==
        Words{21000, 21001});
}

}  // namespace
}  // namespace warpemu::test
