// Waits between blocks, streams and the host end on any number of threads, and those that cannot are reported.
#include <deque>
#include <thread>

#include "runtime/api/state.hpp"
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

/// Waits until the first word is `%r1`.
const std::string await = "SPIN: ld.acquire.gpu.global.u32 %r0, [%out]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra SPIN;";

/// All blocks count themselves in, and wait for `n`.
const std::string grid_barrier =
    entry("k", "setp.ne.u32 %p1, %t, 0; @%p1 bra JOIN; red.release.gpu.global.add.u32 [%out], 1; mov.u32 %r1, %n;\n" +
                   await + "JOIN: bar.sync 0; red.global.add.u32 [%out + 4], 1;");

emulator::Scheduler& scheduler_of(const Rig& rig) { return internal::Access::core(rig.device).scheduler(); }

KernelFault hang_of(Rig& rig) {
  scheduler_of(rig).promise_no_more_work();
  KernelFault error = rig.fault();
  CHECK(error.fault().kind == Fault::Kind::deadlock);
  return error;
}

TEST_CASE("each block waits for the one before, in a grid larger than the device") {
  for (Options options : schedules()) {
    CAPTURE(describe(options));
    options.device = "m2090";
    CHECK(
        Rig(entry(
                "k",
                "mov.u32 %r1, %b; SPIN: ld.volatile.global.u32 %r0, [%out]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra SPIN; "
                "red.global.add.u32 [%out], 1;"),
            1, options)
            .run({{1000}}) == Words{1000});
  }
}

TEST_CASE("as many blocks as the device holds meet at a barrier") {
  for (const Options& options : schedules()) {
    CAPTURE(describe(options));
    CHECK(Rig(grid_barrier, 2, options).run({.grid = {264}, .block = {1024}, .cooperative = true}, 264) ==
          Words{264, 264 * 1024});
  }
}

TEST_CASE("one block more than the device holds is a hang, and the report says why") {
  for (const Options& options : schedules()) {
    CAPTURE(describe(options));
    Rig rig(grid_barrier, 2, options);
    CHECK_THROWS_AS(rig.launch({.grid = {265}, .block = {1024}, .cooperative = true}, 265), InputError);
    rig.launch({{400}, {1024}}, 400);
    const KernelFault error = hang_of(rig);
    CHECK_MENTIONS(error, "test.ptx:2:7: note: thread 0 of block (0,0,0) of 'k' waits for a change of the value");
    CHECK_MENTIONS(error, "at offset 0 of buffer 'out'");
    CHECK_MENTIONS(error, "threads 32 to 1023 of block (0,0,0) of 'k' wait at barrier 0");
    CHECK_MENTIONS(error, "the h100 holds 264 of them at once");
  }
}

TEST_CASE("two kernels shake hands across streams") {
  const std::string ptx = entry("k", "mov.u32 %r1, %n; TURN:" + await +
                                         "add.u32 %r0, %r0, 1; st.release.gpu.global.u32 [%out], %r0; "
                                         "add.u32 %r1, %r1, 2; setp.lt.u32 %p0, %r1, 200; @%p0 bra TURN;");
  for (const Options& options : schedules()) {
    Rig rig(ptx, 1, options);
    for (const std::uint32_t n : {1U, 0U}) rig.device.create_stream().launch(rig.module.kernel("k"), {}, {rig.out, n});
    CHECK(rig.out.read<std::uint32_t>() == Words{200});
  }
}

TEST_CASE("no more grids run at once than the device allows") {
  for (const std::uint32_t grids : {16U, 17U}) {
    Rig rig(entry("k",
                  "red.global.add.u32 [%out], 1; SPIN: ld.volatile.global.u32 %r0, [%out]; setp.ne.u32 %p0, %r0, %n; "
                  "@%p0 bra SPIN;"),
            1, {.device = "m2090"});
    for (std::uint32_t i = 0; i < grids; ++i)
      rig.device.create_stream().launch(rig.module.kernel("k"), {}, {rig.out, grids});
    if (grids == 17) CHECK_MENTIONS(hang_of(rig), "the m2090 runs 16 grids at once");
    CHECK(rig.out.read<std::uint32_t>() == Words{16});
  }
}

TEST_CASE("a kernel waits for the host, which is not taken for a hang while another of its threads can act") {
  for (const Options& options : schedules()) {
    Rig rig(entry("k", "mov.u32 %r1, 5;" + await + "st.global.u32 [%out + 4], 6;"), 2, options);
    rig.launch({});
    const std::jthread other([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      const std::uint32_t flag = 5;
      rig.device.create_stream().write(rig.out, std::as_bytes(std::span(&flag, 1)));
    });
    CHECK(rig.out.read<std::uint32_t>() == Words{5, 6});
  }
}

// The thread sanitizer has a thread of its own, which counts as the program's.
#ifndef __SANITIZE_THREAD__
TEST_CASE("a hang is certain when the program's only thread waits, also when most workers have never had work") {
  Rig rig(entry("k", "mov.u32 %r1, 5;" + await), 1, {.threads = 24, .timeout = 20});
  rig.launch({});
  CHECK(rig.fault().fault().kind == Fault::Kind::deadlock);
}
#endif

TEST_CASE("devices whose kernels wait hold up no other device") {
  std::deque<Rig> waiting;
  for (int i = 0; i < 40; ++i) waiting.emplace_back(entry("k", "mov.u32 %r1, 5;" + await), 1, Options{.threads = 1});
  Rig other(entry("k", "st.global.u32 [%out], 1;"), 1, {.threads = 1});
  for (Rig& rig : waiting) rig.launch({});
  other.launch({});
  CHECK(other.device.synchronize_for(std::chrono::seconds(20)));
  waiting.clear();
}

TEST_CASE("a kernel sees a flag that the host sets in memory that they share") {
  Rig rig(entry("k", "mov.u32 %r1, 5;" + await + "st.release.sys.global.u32 [%out + 4], 6;"), 1, {.threads = 1});
  const emulator::Allocation& shared =
      internal::Access::core(rig.device).machine.memory().allocate(8, emulator::Allocation::Kind::host, "flags");
  auto* flags = reinterpret_cast<std::uint32_t*>(shared.host);
  rig.device.launch(rig.module.kernel("k"), {}, {shared.address, 0U});
  CHECK_FALSE(rig.device.synchronize_for(std::chrono::milliseconds(20)));
  std::atomic_ref<std::uint32_t>(flags[0]).store(5);
  scheduler_of(rig).promise_no_more_work();
  rig.device.synchronize();
  CHECK(flags[1] == 6);
}

TEST_CASE("a spin that counts its tries, or watches the clock, is no hang") {
  const std::string poll = "SPIN: ld.volatile.global.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0;";
  for (const std::string& body :
       {"mov.u32 %r1, 0;" + poll + "add.u32 %r1, %r1, 1; setp.lt.and.u32 %p0, %r1, 100000, %p0;",
        "mov.u32 %r1, 0;" + poll + "nanosleep.u32 20000; add.u32 %r1, %r1, 1; setp.lt.and.u32 %p0, %r1, 100, %p0;",
        "mov.u64 %rd0, %globaltimer; add.u64 %rd0, %rd0, 5000000;" + poll +
            "mov.u64 %rd1, %globaltimer; setp.lt.and.u64 %p0, %rd1, %rd0, %p0;"}) {
    for (const Options& options : {Options{}, Options{.schedule_seed = 3}}) {
      Rig rig(entry("k", body + "@%p0 bra SPIN; st.global.u32 [%out + 4], 1;"), 2, options);
      rig.launch({});
      scheduler_of(rig).promise_no_more_work();
      CHECK(rig.out.read<std::uint32_t>() == Words{0, 1});
    }
  }
}

TEST_CASE("a block that waits for its first thread to get memory from the heap is no hang") {
  const std::string ptx =
      ".extern .func (.param .b32 status) __cudaCDP2Malloc(.param .b64 place, .param .b64 bytes);"
      ".extern .func (.param .b32 status) __cudaCDP2Free(.param .b64 block);" +
      entry("k", R"(
          .shared .u32 has_memory; .local .u64 place; cvta.local.u64 %rd0, place;
          setp.eq.u32 %p0, %t, 0; @%p0 bra TRY;
          SPIN: ld.volatile.shared.u32 %r0, [has_memory]; setp.eq.u32 %p0, %r0, 0; @%p0 bra SPIN; ret;
          TRY: call (%r0), __cudaCDP2Malloc, (%rd0, 5000000); nanosleep.u32 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra TRY;
          st.volatile.shared.u32 [has_memory], 1;
          HOLD: nanosleep.u32 100000; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 300; @%p0 bra HOLD;
          ld.local.u64 %rd1, [place]; call (%r0), __cudaCDP2Free, (%rd1); red.global.add.u32 [%out], 1;)");
  CHECK(Rig(ptx, 1, {.threads = 1}).run({{2}, {64}}) == Words{2});
}

TEST_CASE("a wait on shared memory that nobody changes is certain at once, whatever the host does") {
  for (const char* pause : {"", "bar.sync 0;", "nanosleep.u32 100;"}) {
    for (const Options& options : schedules()) {
      CAPTURE(std::string(pause));
      Rig rig(entry("k", ".shared .u32 flag; SPIN: ld.volatile.shared.u32 %r0, [flag];" + std::string(pause) +
                             "setp.eq.u32 %p0, %r0, 0; @%p0 bra SPIN;"),
              1, options);
      rig.launch({{1}, {96}});
      const auto keep_asking = [&] {
        while (!rig.device.synchronize_for(std::chrono::milliseconds(10))) {
        }
      };
      CHECK_THROWS_WITH_AS(keep_asking(), doctest::Contains("of the value 0 at offset 0 of shared memory"),
                           KernelFault);
    }
  }
}

}  // namespace
}  // namespace warpemu::test
