// `brx.idx` with long lists.
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

TEST_CASE("a table may lead back to each of many labels") {
  // Thread t goes through all 100,000 steps, and then again from step t.
  const std::string body = "l: .branchtargets " + repeated(100'000, "L{0},") + "END; setp.ne.u32 %p0, %t, %t;" +
                           repeated(100'000, "L{0}: add.u32 %r0, %r0, 1;") +
                           "@%p0 bra END; setp.eq.u32 %p0, %t, %t; brx.idx %t, l; END: st.global.u32 [%mine], %r0;";
  CHECK(Rig(entry("k", body), 3).run({{1}, {3}}) == Words{200'000, 199'999, 199'998});
}

TEST_CASE("a long list that many jumps use is refused past its limit") {
  const auto kernel_with = [](unsigned jumps) {
    return entry("k", "l: .branchtargets " + repeated(4095, "END,") + "END; setp.eq.u32 %p0, %t, 99;" +
                          repeated(jumps, "@%p0 brx.idx %t, l;") + "st.global.u32 [%out], 1; END:");
  };
  CHECK(Rig(kernel_with(50), 1).run({}) == Words{1});
  CHECK_THROWS_WITH_AS(Rig(kernel_with(1026), 1).launch({}), doctest::Contains("more than 4194304 targets"),
                       KernelFault);
}

}  // namespace
}  // namespace warpemu::test
