// How results reach their registers. The values are an H200's.
#include <string>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

/// What the statements leave in `out`, whose first two words are also in %r1 and %r2.
Words after(const std::string& statements) {
  const std::string start = "mov.b32 %r1, 0x80818283; mov.b32 %r2, 0x84858687; st.global.v2.b32 [%out], {%r1, %r2};";
  return Rig(entry("k", start + statements), 4).run({});
}

TEST_CASE("a predicate that is both results of setp keeps the first") {
  const auto outcome = [](const std::string& setp) {
    return after(setp + "selp.b32 %r0, 1, 0, %p0; st.global.b32 [%out], %r0;")[0];
  };
  CHECK(outcome("setp.lt.u32 %p0|%p0, %r1, %r2;") == 1);
  CHECK(outcome("setp.lt.f32 %p0|%p0, %r1, %r2;") == 0);
  CHECK(outcome("and.b32 %r2, %r1, 0xffff; setp.eq.f16x2 %p0|%p0, %r1, %r2;") == 1);
}

TEST_CASE("a register that is two elements of a result keeps the last") {
  CHECK(after("ld.global.v2.b32 {%r0, %r0}, [%out]; st.global.b32 [%out], %r0;")[0] == 0x84858687);
  CHECK(after("mov.v2.b32 {%r0, %r0}, {%r1, %r2}; st.global.b32 [%out], %r0;")[0] == 0x84858687);
}

TEST_CASE("the sign of s16 and s32 fills only half of a 128-bit register") {
  const auto wide = [](const std::string& statement) {
    return after(".reg .b128 w;" + statement + "st.global.b128 [%out], w;");
  };
  CHECK(wide("ld.global.s8 w, [%out];") == Words{0xffffff83, ~0U, ~0U, ~0U});
  CHECK(wide("ld.global.s16 w, [%out];") == Words{0xffff8283, ~0U, 0, 0});
  CHECK(wide("ld.global.s32 w, [%out];") == Words{0x80818283, ~0U, 0, 0});
  CHECK(wide("ld.global.s64 w, [%out];") == Words{0x80818283, 0x84858687, ~0U, ~0U});
  CHECK(wide("cvt.s32.s16 w, %r1;") == Words{0xffff8283, ~0U, 0, 0});
}

}  // namespace
}  // namespace warpemu::test
