// Launches by kernels: their order, their limits, and trees far larger than the pool.
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

constexpr std::uint32_t launch_max_depth_exceeded = 65;
constexpr std::uint32_t sync_depth_exceeded = 68;
constexpr std::uint32_t launch_pending_count_exceeded = 69;

const std::string count_one = "red.global.add.u32 [%out], 1; ";
const std::string stop_at_zero = "setp.eq.u32 %p0, %n, 0; @%p0 ret; sub.u32 %r0, %n, 1; ";
/// Keeps the largest error of `%r1` in the second word.
const std::string keep_error = "red.global.max.u32 [%out + 4], %r1; ";
const std::string append =
    entry("append", "ld.global.u32 %r0, [%out]; mad.lo.u32 %r0, %r0, 10, %n; st.global.u32 [%out], %r0;");

void check_under_all_schedules(const std::string& ptx, const LaunchShape& shape, std::uint32_t n,
                               const Words& expected) {
  for (const Options& options : schedules()) {
    CAPTURE(describe(options));
    CHECK(Rig(ptx, expected.size(), options).run(shape, n) == expected);
  }
}

TEST_CASE("a parent ends after its children, and its tail launches come last, in order") {
  const std::string ptx =
      append +
      entry("middle", "launch.tail append, 1, 1, (%out, %n); sub.u32 %r0, %n, 1; launch append, 1, 1, (%out, %r0);") +
      entry("k",
            "launch.tail middle, 1, 1, (%out, 5); launch.tail append, 1, 1, (%out, 6); "
            "launch middle, 1, 1, (%out, 2); launch append, 1, 1, (%out, 3);");
  for (const Options& options : schedules()) {
    Rig rig(ptx, 1, options);
    rig.launch({});
    rig.launch({}, 7, "append");
    CHECK(rig.out.read<std::uint32_t>() == Words{1234567});
  }
}

TEST_CASE("a deep tree far larger than the pool runs whole") {
  for (const char* how : {"launch", "launch.fire_and_forget"}) {
    const std::string ptx = entry("k", count_one + stop_at_zero + how + " (%r1), k, 1, 2, (%out, %r0);" + keep_error);
    check_under_all_schedules(ptx, {{3}, {2}}, 12, {3 * ((2 << 13) - 2), 0});
  }
}

TEST_CASE("a wide tree far larger than the pool runs whole") {
  const std::string ptx = entry("leaf", count_one) + entry("k", "launch (%r1), leaf, 1, 1, (%out, 0);" + keep_error);
  check_under_all_schedules(ptx, {{20}, {1000}}, 0, {20'000, 0});
}

TEST_CASE("a chain of tail launches has no limit, but recursion ends at the pool's size") {
  check_under_all_schedules(
      entry("k", count_one + stop_at_zero + "launch.tail (%r1), k, 1, 1, (%out, %r0);" + keep_error), {}, 9999,
      {10'000, 0});
  check_under_all_schedules(entry("k", count_one + "launch (%r1), k, 1, 1, (%out, 0);" + keep_error), {}, 0,
                            {2049, launch_pending_count_exceeded});
}

TEST_CASE("exactly as many launches as the limit may be pending") {
  const std::string ptx =
      entry("leaf", count_one) + entry("k", "launch.tail (%r1), leaf, 1, 1, (%out, 0);" + keep_error);
  check_under_all_schedules(ptx, {{2}, {1024}}, 0, {2048, 0});
  check_under_all_schedules(ptx, {{3}, {1024}}, 0, {2048, launch_pending_count_exceeded});
  CHECK(Rig(ptx, 2, {.pending_launches = 4096}).run({{3}, {1024}}) == Words{3072, 0});
}

TEST_CASE("a launch fails, and does not hang, when the pool is held up by a child that waits for its parent") {
  const std::string ptx =
      entry("leaf",
            "SPIN: ld.volatile.global.u32 %r0, [%out + 8]; setp.eq.u32 %p0, %r0, 0; @%p0 bra SPIN;" + count_one) +
      entry("k",
            "launch (%r1), leaf, 1, 1, (%out, 0);" + keep_error + "bar.sync 0; st.volatile.global.u32 [%out + 8], 1;");
  CHECK(Rig(ptx, 3, {.pending_launches = 10}).run({{1}, {64}}) == Words{11, launch_pending_count_exceeded, 1});
}

TEST_CASE("a launch also fails when the child that holds up the pool counts its tries") {
  const std::string ptx =
      entry("leaf",
            "SPIN: add.u32 %r1, %r1, 1; ld.volatile.global.u32 %r0, [%out + 8]; setp.eq.u32 %p0, %r0, 0; "
            "@%p0 bra SPIN; min.u32 %r1, %r1, 1; red.global.add.u32 [%out], %r1;") +
      entry("k",
            "launch (%r1), leaf, 1, 1, (%out, 0);" + keep_error + "bar.sync 0; st.volatile.global.u32 [%out + 8], 1;");
  CHECK(Rig(ptx, 3, {.timeout = 60, .pending_launches = 10}).run({{1}, {64}}) ==
        Words{11, launch_pending_count_exceeded, 1});
}

TEST_CASE("a block that waits sees what its children wrote") {
  const std::string ptx = entry("square", "mul.lo.u32 %r0, %n, %n; st.global.u32 [%out], %r0;") +
                          entry("k",
                                "launch square, 1, 1, (%mine, %i); launch.wait; ld.global.u32 %r0, [%mine]; add.u32 "
                                "%r0, %r0, 1; st.global.u32 [%mine], %r0;");
  Words expected;
  for (std::uint32_t i = 0; i < 50 * 70; ++i) expected.push_back(i * i + 1);
  check_under_all_schedules(ptx, {{50}, {70}}, 0, expected);
}

TEST_CASE("Kepler's model has 24 levels, and waits down to the sync depth") {
  const std::string ptx = entry("k", count_one + "launch (%r1), k, 1, 1, (%out, 0);" + keep_error +
                                         "launch.wait (%r1); red.global.add.u32 [%out + 8], %r1;");
  check_under_all_schedules(ptx, {}, 0, {24, launch_max_depth_exceeded, 22 * sync_depth_exceeded});
  CHECK(Rig(ptx, 3, {.sync_depth = 24}).run({}) == Words{24, launch_max_depth_exceeded, 0});
}

TEST_CASE("a child that relaunches itself until its sibling has run does not starve it") {
  const std::string ptx =
      entry("set", "st.volatile.global.u32 [%out], 1;") +
      entry("poll",
            "ld.volatile.global.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 launch.tail poll, 1, 1, (%out, 0);") +
      entry("k", "launch.fire_and_forget set, 1, 1, (%out, 0); launch.fire_and_forget poll, 1, 1, (%out, 0);");
  check_under_all_schedules(ptx, {}, 0, {1});
}

TEST_CASE("a child that relaunches itself starves no sibling when the pool is crowded") {
  const std::string ptx =
      entry("leaf", count_one) +
      entry("poll",
            "ld.volatile.global.u32 %r0, [%out]; setp.lt.u32 %p0, %r0, 20; @%p0 launch.tail poll, 1, 1, (%out, 0);") +
      entry("k",
            "launch.fire_and_forget leaf, 1, 1, (%out, 0); bar.sync 0; setp.eq.u32 %p0, %t, 0; "
            "@%p0 launch.fire_and_forget poll, 1, 1, (%out, 0);");
  for (Options options : schedules()) {
    CAPTURE(describe(options));
    options.pending_launches = 32;
    options.timeout = 60;
    CHECK(Rig(ptx, 1, options).run({{1}, {20}}) == Words{20});
  }
}

TEST_CASE("a fault in a child names the launches that led to it") {
  Rig rig(entry("leaf", "trap;") + entry("middle", "launch leaf, 2, 1, (%out, 0);") +
              entry("k", "launch middle, {1, 3}, 1, (%out, 0);"),
          1);
  rig.launch({{4}, {5}});
  CHECK_MENTIONS(rig.fault(),
                 "note: launched under 'middle' (grid 1,3, block 1) at level 2\n"
                 "note: launched under 'k' (grid 4, block 5) at level 1");

  Rig deep(entry("k", "setp.eq.u32 %p0, %n, 99; @%p0 trap; add.u32 %r0, %n, 1; launch k, 1, 1, (%out, %r0);"), 1);
  deep.launch({});
  CHECK_MENTIONS(deep.fault(),
                 "at level 94\nnote: launched under 92 more grids\n"
                 "note: launched under 'k' (grid 1, block 1) at level 1");

  Rig tail(entry("leaf", "trap;") + entry("k", "launch.tail leaf, 1, 1, (%out, 0);"), 1);
  tail.launch({});
  CHECK_MENTIONS(tail.fault(), "note: 'leaf' is a tail launch of 'k'");
}

TEST_CASE("a parent's shared or local pointer in a child is a fault that says so") {
  for (const std::string space : {"shared", "local"}) {
    Rig rig(append + entry("k", "." + space + " .u32 own; cvta." + space +
                                    ".u64 %rd0, own; launch generic, 1, 1, (%rd0, 0);")
                         .insert(0, entry("generic", "st.u32 [%out], 1;")),
            1);
    rig.launch({});
    const KernelFault error = rig.fault();
    CHECK(error.fault().kernel == "generic");
    CHECK_MENTIONS(error, "the " + space + " memory of another grid");
  }
}

TEST_CASE("a fault or a timeout anywhere in a tree ends all of it") {
  for (Options options : schedules()) {
    Rig rig(
        entry("k", "setp.eq.u32 %p0, %n, 20; @%p0 trap; add.u32 %r0, %n, 1; launch k, 2, 2, (%out, %r0); launch.wait;"),
        1, options);
    rig.launch({});
    CHECK(rig.fault().fault().kind == Fault::Kind::trap);
    options.timeout = 0.02;
    Rig endless(entry("k", "launch.tail k, 1, 1, (%out, 0);"), 1, options);
    endless.launch({});
    CHECK(endless.fault().fault().kind == Fault::Kind::timeout);
  }
}

TEST_CASE("a child that no module defines is named") {
  Rig rig(".extern .entry elsewhere();" + entry("k", "launch elsewhere, 1, 1;"), 1);
  CHECK_THROWS_WITH_AS(rig.launch({}), doctest::Contains("kernel 'elsewhere' is declared"), KernelFault);
}

}  // namespace
}  // namespace warpemu::test
