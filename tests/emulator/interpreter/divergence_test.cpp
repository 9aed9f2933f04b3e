// Reconvergence and forward progress inside a block.
#include <numeric>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

Words counting(std::size_t count, std::uint32_t first = 0) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

TEST_CASE("lanes reconverge after a cold block that is placed last") {
  const std::string ptx = entry("k", R"(
    and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra COLD;
    BACK: activemask.b32 %r1; st.global.u32 [%mine], %r1; ret;
    COLD: st.global.u32 [%mine], %t; bra BACK;)");
  for (const Options& options : schedules()) CHECK(Rig(ptx, 64, options).run({{1}, {64}}) == Words(64, ~0U));
}

TEST_CASE("lanes that take different ways back start the next trip together") {
  const std::string ptx = entry("k", R"(
    mov.u32 %r0, 0; mov.u32 %r2, -1;
    LOOP: activemask.b32 %r1; and.b32 %r2, %r2, %r1; add.u32 %r0, %r0, 1; setp.eq.u32 %p0, %r0, 9; @%p0 bra END;
    add.u32 %r3, %r0, %t; and.b32 %r3, %r3, 1; setp.eq.u32 %p1, %r3, 0; @%p1 bra LOOP;
    st.global.u32 [%mine], %r3; bra LOOP;
    END: st.global.u32 [%mine], %r2;)");
  for (const Options& options : schedules()) CHECK(Rig(ptx, 64, options).run({{1}, {64}}) == Words(64, ~0U));
}

TEST_CASE("a loop with two entries runs correctly") {
  const std::string ptx = entry("k", R"(
    mov.u32 %r0, 0; and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra SECOND;
    FIRST: add.u32 %r0, %r0, 1;
    SECOND: add.u32 %r0, %r0, 10; setp.lt.u32 %p1, %r0, %t; @%p1 bra FIRST;
    st.global.u32 [%mine], %r0;)");
  Words expected;
  for (std::uint32_t t = 0; t < 64; ++t) {
    for (expected.push_back(10 + t % 2); expected.back() < t;) expected.back() += 11;
  }
  for (const Options& options : schedules()) CHECK(Rig(ptx, 64, options).run({{1}, {64}}) == expected);
}

TEST_CASE("a spin lock is taken by every lane of every block") {
  const std::string ptx = entry("k", R"(
    SPIN: atom.acquire.gpu.global.cas.b32 %r0, [%out], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra SPIN;
    ld.global.u32 %r1, [%out + 4]; add.u32 %r1, %r1, 1; st.global.u32 [%out + 4], %r1;
    st.release.gpu.global.u32 [%out], 0;)");
  for (const Options& options : schedules()) {
    CAPTURE(describe(options));
    CHECK(Rig(ptx, 2, options).run({{6}, {96}}) == Words{0, 6 * 96});
  }
}

TEST_CASE("threads take turns from the last to the first") {
  const std::string ptx = entry("k", R"(
    .shared .u32 turn; sub.u32 %r1, 95, %t;
    SPIN: ld.volatile.shared.u32 %r0, [turn]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra SPIN;
    mad.wide.u32 %rd0, %r1, 4, %out; st.global.u32 [%rd0], %r0; add.u32 %r0, %r0, 1; st.volatile.shared.u32 [turn], %r0;)");
  for (const Options& options : schedules()) CHECK(Rig(ptx, 96, options).run({{1}, {96}}) == counting(96));
}

TEST_CASE("a wait that never repeats itself, or hides in a callee, still lets the other lanes run") {
  const std::string peek = R"(.func (.reg .b32 seen) peek(.reg .b64 at) { ld.volatile.global.u32 seen, [at]; ret; })";
  const std::string rest =
      "setp.eq.u32 %p1, %r0, 0; and.pred %p1, %p1, %p0; @%p1 bra SPIN; st.volatile.global.u32 [%out], 7;";
  for (const char* poll : {"@%p0 call (%r0), peek, (%out);", "@%p0 ld.global.u32 %r0, [%out]; membar.gl;",
                           "@%p0 atom.global.add.u32 %r1, [%out + 4], 1; st.global.u32 [%out + 8], %r1; "
                           "mul.wide.u32 %rd0, %r1, 0; @%p0 atom.global.cas.b32 %r0, [%out], -1, %r1;"}) {
    CAPTURE(poll);
    const std::string ptx = peek + entry("k", "setp.eq.u32 %p0, %t, 0; mov.u32 %r0, 0; SPIN: " + (poll + rest));
    CHECK(Rig(ptx, 3).run({{1}, {2}})[0] == 7);
  }
}

TEST_CASE("shuffles in different branches and calls make one exchange") {
  const std::string ptx = R"(
    .func (.reg .b32 got) swap(.reg .b32 given) { shfl.sync.bfly.b32 got, given, 1, 31, -1; ret; })" +
                          entry("k", R"(
    xor.b32 %r0, %t, 1; and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0;
    @%p0 call (%r2), swap, (%r0);
    @!%p0 shfl.sync.bfly.b32 %r2, %r0, 1, 31, -1;
    st.global.u32 [%mine], %r2;)");
  for (const Options& options : schedules()) CHECK(Rig(ptx, 64, options).run({{1}, {64}}) == counting(64));
}

TEST_CASE("tiles whose masks depend only on the lane vote and reduce apart") {
  const std::string ptx = entry("k", R"(
    mov.u32 %r0, %laneid; and.b32 %r1, %r0, 28; shl.b32 %r2, 15, %r1; setp.ne.u32 %p0, %r0, %r1;
    vote.sync.ballot.b32 %r3, %p0, %r2; redux.sync.add.u32 %r4, %t, %r2;
    shr.u32 %r3, %r3, %r1; mad.lo.u32 %r3, %r4, 16, %r3; st.global.u32 [%mine], %r3;)");
  Words expected = counting(64);
  for (std::uint32_t& word : expected) word = (4 * (word & ~3U) + 6) * 16 + 0b1110;
  for (const Options& options : schedules()) CHECK(Rig(ptx, 64, options).run({{1}, {64}}) == expected);
}

TEST_CASE("lanes wait for others under masks that are the same in every warp") {
  // The high half's first shuffle meets the low half's second.
  const std::string ptx = entry("k", R"(
      mov.u32 %r4, %laneid; setp.lt.u32 %p0, %r4, 16; selp.b32 %r0, 0xffff, -1, %p0;
      shfl.sync.idx.b32 %r1, %r4, 15, 31, %r0;
      add.u32 %r3, %r1, 100;
      @%p0 shfl.sync.idx.b32 %r1, %r3, 15, 31, -1;
      st.global.u32 [%mine], %r1;)");
  for (const Options& options : schedules()) {
    INFO(describe(options));
    CHECK(Rig(ptx, 96, options).run({{1}, {96}}) == Words(96, 115));
  }
}

TEST_CASE("lanes wait for those that are at the same instruction with another mask") {
  // The low half takes one round among itself, and then one with the whole warp, which is the high half's first.
  for (const std::string exchange : {"redux.sync.max.u32 %r2, %r3, %r0;", "shfl.sync.idx.b32 %r2, %r3, 15, 31, %r0;"}) {
    const std::string ptx = entry("k", R"(
        sub.u32 %r4, %t, %n; setp.lt.u32 %p0, %r4, 16; selp.b32 %r0, 0xffff, -1, %p0; and.b32 %r3, %t, 31;
      AGAIN:)" + exchange + R"(
        setp.ne.b32 %p1, %r0, -1; mov.b32 %r0, -1; add.u32 %r3, %r3, 100; @%p1 bra AGAIN;
        st.global.u32 [%mine], %r2;)");
    for (const Options& options : schedules()) {
      INFO(exchange, " with ", describe(options));
      CHECK(Rig(ptx, 32, options).run({{1}, {32}}) == Words(32, 115));
      // Warp `n / 32` does so beside others that need one round.
      for (const std::uint32_t first : {0U, 32U, 64U}) {
        Words expected(96, exchange.starts_with("redux") ? 31 : 15);
        std::fill_n(expected.begin() + first, 32, 115);
        CHECK(Rig(ptx, 96, options).run({{1}, {96}}, first) == expected);
      }
    }
  }
}

TEST_CASE("a lane that waits for its whole warp does not keep the others from their own exchange") {
  const std::string body = R"(
      .shared .align 16 .b8 tile[16]; mov.u32 %r0, 31; mov.u32 %r1, 0; setp.ne.u32 %p1, %t, 0;
    HEAD:
      @%p1 bra APART; bra WHOLE;
    WHOLE:
      ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [tile];
      add.u32 %r1, %r1, 1; setp.lt.u32 %p2, %r1, 2; @%p2 bra HEAD;
      st.global.u32 [%mine], %r0; ret;
    APART:
      not.pred %p1, %p1; setp.lt.u32 %p3, %t, 16; @%p3 bra LOW;
      shfl.sync.idx.b32 %r0, %t, 31, 31, 0xfffffffe; bra HEAD;
    LOW:
      shfl.sync.idx.b32 %r0, %t, 31, 31, 0xfffffffe; bra HEAD;)";
  // Seeds vary which lanes come first.
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    CHECK(Rig(entry("k", body), 32, {.schedule_seed = seed}).run({{1}, {32}}) == Words(32, 31));
  }
}

TEST_CASE("a producer and a consumer hand values over through named barriers") {
  const std::string ptx = entry("k", R"(
    .shared .u32 slot; mov.u32 %r0, 0; mov.u32 %r2, 0; setp.lt.u32 %p0, %t, 32;
    LOOP: add.u32 %r0, %r0, 1;
    @%p0 st.shared.u32 [slot], %r0; @%p0 bar.arrive 1, 64; @%p0 bar.sync 2, 64;
    @!%p0 bar.sync 1, 64; @!%p0 ld.shared.u32 %r1, [slot]; @!%p0 add.u32 %r2, %r2, %r1; @!%p0 bar.arrive 2, 64;
    setp.lt.u32 %p1, %r0, 100; @%p1 bra LOOP;
    @!%p0 st.global.u32 [%out], %r2;)");
  for (const Options& options : schedules()) CHECK(Rig(ptx, 1, options).run({{1}, {64}}) == Words{5050});
}

TEST_CASE("each lane recurses to its own depth, with its own local memory") {
  const std::string ptx = R"(
    .func (.reg .b32 sum) down(.reg .b32 n) {
      .local .u32 kept; .reg .pred done; .reg .b32 less;
      st.local.u32 [kept], n; mov.u32 sum, 0; setp.eq.u32 done, n, 0; @done ret;
      sub.u32 less, n, 1; call (sum), down, (less); ld.local.u32 less, [kept]; add.u32 sum, sum, less; ret;
    })" + entry("k", "call (%r0), down, (%t); st.global.u32 [%mine], %r0;");
  Words expected = counting(200);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  for (const Options& options : schedules()) CHECK(Rig(ptx, 200, options).run({{1}, {200}}) == expected);
}

}  // namespace
}  // namespace warpemu::test
