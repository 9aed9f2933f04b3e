// Elements of arrays by index. The results are an H100's or an H200's.
#include <string>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

/// What the statements leave in %r0.
Words result_of(const std::string& array, const std::string& statements) {
  return Rig(array + entry("k", statements + "st.global.u32 [%out], %r0;"), 1).run({});
}

TEST_CASE("a narrow unsigned index has no sign") {
  CHECK(result_of(".shared .u8 a[256];",
                  ".reg .u8 i; cvt.u8.u32 i, 200; st.shared.u8 [a+200], 7; ld.shared.u8 %r0, a[i];") == Words{7});
}

TEST_CASE("an element's offset wraps at 32 bits") {
  const std::string array = ".global .u32 a[4] = {1, 2, 3, 4};";
  CHECK(result_of(array, "mov.u32 %r1, -1; ld.global.u32 %r0, a[%r1+2];") == Words{2});
  CHECK(result_of(array, "mov.u32 %r1, 3; ld.global.u32 %r0, a[%r1+-2];") == Words{2});
  CHECK(result_of(array, "mov.u32 %r1, 0x40000001; ld.global.u32 %r0, a[%r1];") == Words{2});
}

TEST_CASE("an index counts the scalars of an array of vectors") {
  const std::string array = ".global .v2 .u32 a[2] = {{1, 2}, {3, 4}};";
  CHECK(result_of(array, "ld.global.u32 %r0, a[1];") == Words{2});
  CHECK(result_of(array, "mov.u32 %r1, 1; ld.global.u32 %r0, a[%r1];") == Words{2});
}

TEST_CASE("an element's address can be generic, or go to a 32-bit register") {
  const std::string array = ".shared .u32 a[32];";
  CHECK(result_of(array, "mov.u32 %r1, 13; st.shared.u32 a[%r1], 13; ld.u32 %r0, a[%r1];") == Words{13});
  CHECK(result_of(array, "mov.u32 %r1, 13; mov.u32 %r0, a[%r1]; mov.u32 %r1, a; sub.u32 %r0, %r0, %r1;") == Words{52});
}

}  // namespace
}  // namespace warpemu::test
