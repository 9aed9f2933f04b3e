// Addresses that reach a space in a roundabout way.
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

TEST_CASE("a 32-bit constant address and its offset wrap around together") {
  const std::string body = "mov.u32 %r1, c; sub.u32 %r1, %r1, 8; ld.const.u32 %r0, [%r1 + 12]; st.u32 [%out], %r0;";
  CHECK(Rig(".const .u32 c[2] = {3, 4};" + entry("k", body), 1).run({{1}, {1}}) == Words{4});
}

TEST_CASE("a kernel's parameters can be read through the global space") {
  const std::string body =
      "cvta.param.u64 %rd0, n; cvta.to.global.u64 %rd0, %rd0; ld.global.nc.u32 %r0, [%rd0]; st.u32 [%out], %r0;";
  CHECK(Rig(entry("k", body), 1).run({{1}, {1}}, 42) == Words{42});
}

TEST_CASE("an ordered load may be a widened atomic's, but a store never is") {
  const std::string variable = ".global .align 4 .b8 g[5] = {0, 0, 0, 0, 9};";
  CHECK(Rig(variable + entry("k", "ld.volatile.global.u32 %r0, [g + 4]; st.u8 [%out], %r0;"), 1).run({{1}, {1}}) ==
        Words{9});
  Rig rig(variable + entry("k", "st.volatile.global.u32 [g + 4], 1;"), 1);
  rig.launch({{1}, {1}});
  CHECK_MENTIONS(rig.fault(), "reaching 3 bytes past its end");
}

}  // namespace
}  // namespace warpemu::test
