// Each kind of fault names its thread and its line, and leaves the device usable.
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

using Kind = Fault::Kind;

/// Thread 37 of block 2 alone runs `statement`, on line 2.
KernelFault fault_of(const std::string& statement, const std::string& declarations = "") {
  const std::string ptx = declarations + entry("k", "setp.ne.u32 %p0, %i, 165; @%p0 ret;\n" + statement);
  Rig rig(ptx, 4);
  rig.launch({{3}, {64}});
  KernelFault error = rig.fault();
  CHECK(error.fault().kernel == "k");
  CHECK(error.fault().block == Dim3{2, 0, 0});
  CHECK(error.fault().thread == Dim3{37, 0, 0});
  CHECK(rig.run({{2}, {64}}) == Words(4));
  return error;
}

TEST_CASE("a bad access says where it lies") {
  struct Case {
    const char* statement;
    Kind kind;
    const char* text;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"st.global.u32 [%out + 24], 1;", Kind::illegal_address,
            "offset 24 of buffer 'out' (16 bytes), 8 bytes past its end"},
           {"ld.u8 %r0, [%out + -1];", Kind::illegal_address, "1 byte before its start"},
           {"ld.global.u32 %r0, [%out + 2];", Kind::misaligned_address, "multiple of 4"},
           {"red.global.add.u64 [%out + 16], 1;", Kind::illegal_address, "atomic of 8 bytes"},
           {"mov.u64 %rd0, 0; ld.u32 %r0, [%rd0];", Kind::illegal_address, "null pointer"},
           {".shared .u32 s[4]; st.shared.u32 [s + 16], 1;", Kind::illegal_address, "shared memory (16 bytes)"},
           {".local .u32 l[4]; st.local.u32 [l + 16], 1;", Kind::illegal_address, "local memory (16 bytes)"},
           {"cvta.const.u64 %rd0, c; st.u32 [%rd0], 1;", Kind::illegal_address, "read-only"},
           {"ld.global.u32 %r0, [g + 4];", Kind::illegal_address, "variable 'g'"},
           {"trap;", Kind::trap, "trap"},
           {"alloca.u64 %rd0, 600000;", Kind::stack_overflow, "600000 bytes"},
           {"p: .callprototype _ (); call %out, p;", Kind::illegal_instruction, "no device function"},
           {"l: .branchtargets A; brx.idx %t, l; A: ret;", Kind::illegal_instruction, "target 37"},
           {"bar.sync %t;", Kind::illegal_instruction, "barrier 37"},
           {"bar.sync 1, 64;", Kind::deadlock, "32 of 64 threads have arrived"},
       }) {
    CAPTURE(std::string(c.statement));
    const KernelFault error = fault_of(c.statement, ".const .u32 c; .global .u32 g; ");
    CHECK(error.fault().kind == c.kind);
    CHECK(error.fault().ptx_line == 2);
    CHECK_MENTIONS(error, c.text);
    CHECK(std::string_view(error.what()).starts_with("test.ptx:2:"));
  }
}

TEST_CASE("a fault in a callee names the source line and the calls") {
  const KernelFault error =
      fault_of(".loc 1 30 1\ncall inner;", ".file 1 \"app.cu\"\n.func inner() {\n.loc 1 7 1\ntrap; }\n");
  CHECK(error.fault().source_file == "app.cu");
  CHECK(error.fault().source_line == 7);
  CHECK_MENTIONS(error, "in 'inner', called at test.ptx:7:1 (app.cu:30)");
}

TEST_CASE("endless recursion overflows the stack") {
  CHECK(fault_of("call again;", ".func again() { call again; ret; } ").fault().kind == Kind::stack_overflow);
}

TEST_CASE("the first lane past the end is the one that is blamed") {
  for (const Options& options : schedules()) {
    Rig rig(entry("k", "st.global.u32 [%mine], 1;"), 255, options);
    rig.launch({{1}, {256}});
    CHECK(rig.fault().fault().thread == Dim3{255, 0, 0});
  }
}

TEST_CASE("granule bounds tolerate what a GPU does, and no more") {
  Rig rig(entry("k", "st.global.u32 [%mine], 1;"), 1, {.bounds = Bounds::granule});
  CHECK(rig.run({{1}, {64}}) == Words{1});
  rig.launch({{1}, {65}});
  CHECK(rig.fault().fault().thread == Dim3{64, 0, 0});
}

TEST_CASE("a freed buffer is named") {
  Rig rig(entry("k", "st.global.u32 [%out], 1;"), 1);
  const std::uint64_t stale = rig.device.allocate(64, "gone").address();
  rig.device.launch(rig.module.kernel("k"), {}, {stale, 0U});
  CHECK_MENTIONS(rig.fault(), "buffer 'gone' (64 bytes), which was freed");
}

TEST_CASE("heap blocks have exact bounds, and are freed once") {
  const std::string heap = ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p); ";
  const std::string block = "call (%rd0), malloc, (20); ";
  CHECK_MENTIONS(fault_of(block + "st.u32 [%rd0 + 20], 1;", heap), "heap block");
  CHECK_MENTIONS(fault_of(block + "call free, (%rd0); call free, (%rd0);", heap), "which was freed");
}

TEST_CASE("lanes that a member mask names and that never come are a deadlock") {
  Rig rig(entry("k", "setp.lt.u32 %p0, %t, 8; @%p0 bar.warp.sync -1; bar.sync 0;"), 1);
  rig.launch({{1}, {32}});
  const KernelFault error = rig.fault();
  CHECK(error.fault().kind == Kind::deadlock);
  CHECK_MENTIONS(error, "threads 0 to 7 of block (0,0,0) of 'k' wait for lanes 0xffffff00");
}

TEST_CASE("a timeout and an interrupt stop an endless loop, and a grid that is merely huge") {
  for (const char* body : {"\nLOOP: bra LOOP;", "\nret;"}) {
    const LaunchShape huge{{0x7fffffff, 65535}, {64}};
    Rig timed(entry("k", body), 1, {.timeout = 0.02});
    timed.launch(huge);
    CHECK(timed.fault().fault().kind == Kind::timeout);

    Rig rig(entry("k", body), 1);
    rig.launch(huge);
    CHECK_FALSE(rig.device.synchronize_for(std::chrono::milliseconds(5)));
    CHECK(rig.device.progress().kernel == "k");
    rig.device.interrupt();
    CHECK(rig.fault().fault().kind == Kind::interrupted);
  }
}

TEST_CASE("what is unsupported fails the kernel that needs it, and no other") {
  Rig rig(".extern .func missing();\n" + entry("bad", "\ncall missing;") + entry("k", "st.global.u32 [%out], 1;"), 1);
  CHECK_THROWS_WITH_AS(rig.launch({}, 0, "bad"), doctest::Contains("test.ptx:3:1: error: function 'missing'"),
                       KernelFault);
  CHECK(rig.run({}) == Words{1});
}

TEST_CASE("an interrupt does not wait for the end of a turn of costly steps") {
  // The first print interrupts.
  const std::string declarations =
      ".extern .func vprintf(.param .b64 f, .param .b64 a); .global .b8 format[] = {46, 0};";
  const std::string print = "mov.u64 %rd0, format; call vprintf, (%rd0, %rd0);";
  const std::string count = "add.u32 %r0, %r0, 1; st.global.u32 [%out], %r0;";
  const std::string clear = "stacksave.u64 %rd1; alloca.u64 %rd2, 400000; stackrestore.u64 %rd1;";
  for (const Engine engine : {Engine::interpreter, Engine::jit}) {
    for (const std::string& costly : {print, clear}) {
      Rig rig(declarations + entry("k", print + "LOOP:" + costly + count + "bra LOOP;"), 1, {.engine = engine});
      rig.device.redirect_output([&](std::string_view /*text*/) { rig.device.interrupt(); });
      rig.launch({});
      CHECK(rig.fault().fault().kind == Kind::interrupted);
      CHECK(rig.out.read<std::uint32_t>()[0] < 32);
    }
  }
}

TEST_CASE("an interrupt cuts short the wait for earlier warps that might fault too") {
  const std::string ptx =
      ".extern .func vprintf(.param .b64 f, .param .b64 a); .global .b8 format[] = {46, 0};" +
      entry(
          "k",
          "setp.eq.u32 %p0, %t, 32; @%p0 trap; mov.u64 %rd0, format; LOOP: add.u32 %r0, %r0, 1; st.global.u32 [%out], "
          "%r0; "
          "setp.eq.u32 %p1, %r0, 100000; setp.eq.and.u32 %p1, %t, 0, %p1; @%p1 call vprintf, (%rd0, %rd0); bra LOOP;");
  Rig rig(ptx, 1, {.engine = Engine::interpreter});
  rig.device.redirect_output([&](std::string_view /*text*/) { rig.device.interrupt(); });
  rig.launch({{1}, {33}});
  CHECK(rig.fault().fault().kind == Kind::trap);
  CHECK(rig.out.read<std::uint32_t>()[0] < 120'000);
}

}  // namespace
}  // namespace warpemu::test
