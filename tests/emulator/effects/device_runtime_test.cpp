// What the device runtime answers to doubtful arguments. The answers are those of an H200 under driver 580.
#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

/// `widths` has a `w` for each word and a `d` for each doubleword. The first two words of `out` start as 7.
Words call(const std::string& name, std::string_view widths, const std::string& arguments) {
  std::string formals;
  for (const char width : widths)
    formals += fmt::format("{}.param .b{} p{}", formals.empty() ? "" : ",", width == 'w' ? 32 : 64, formals.size());
  const std::string ptx =
      fmt::format(".const .u32 c; .extern .func (.param .b32 r) __cudaCDP2{}({});", name, formals) +
      entry("k", fmt::format("st.global.v2.u32 [%out], {{7, 7}}; cvta.const.u64 %rd0, c; add.u64 %rd1, %out, 32; "
                             "call (%r0), __cudaCDP2{}, ({}); st.global.u32 [%out + 60], %r0;",
                             name, arguments));
  return Rig(ptx, 16).run({});
}

std::uint32_t status(const std::string& name, std::string_view widths, const std::string& arguments) {
  return call(name, widths, arguments).back();
}

TEST_CASE("the flags of a kernel's streams and events") {
  for (const auto& [flags, expected] : {std::pair{0, 0}, {1, 0}, {2, 1}, {3, 1}}) {
    CHECK(status("StreamCreateWithFlags", "dw", fmt::format("%out, {}", flags)) == expected);
  }
  for (const auto& [flags, expected] : {std::pair{0, 1}, {2, 0}, {3, 0}, {6, 1}, {0x102, 0}}) {
    CHECK(status("EventCreateWithFlags", "dw", fmt::format("%out, {}", flags)) == expected);
  }
}

TEST_CASE("a kernel's copy checks its direction, its pitch and its source") {
  for (const auto& [direction, expected] : {std::pair{0, 21}, {1, 21}, {2, 21}, {3, 0}, {4, 0}, {5, 21}}) {
    CHECK(status("MemcpyAsync", "dddwd", fmt::format("%out, %rd1, 4, {}, 0", direction)) == expected);
  }
  CHECK(status("MemcpyAsync", "dddwd", "%out, %rd0, 4, 3, 0") == 1);
  CHECK(status("Memcpy2DAsync", "ddddddwd", "%out, 4, %rd1, 16, 8, 2, 3, 0") == 12);
  CHECK(status("Memset2DAsync", "ddwddd", "%out, 4, 0, 8, 2, 0") == 1);
}

TEST_CASE("a cudaMalloc that fails leaves the pointer alone") {
  for (const auto& [bytes, expected] : {std::pair{0, 1}, {1 << 30, 2}}) {
    const Words out = call("Malloc", "dd", fmt::format("%out, {}", bytes));
    CHECK(out.back() == expected);
    CHECK(out.front() == 7);
  }
}

TEST_CASE("malloc gives a block for no bytes") {
  const std::string ptx =
      ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);" +
      entry("k",
            "call (%rd0), malloc, (0); call free, (%rd0); setp.ne.u64 %p0, %rd0, 0; @%p0 st.global.u32 [%out], 1;");
  CHECK(Rig(ptx, 1).run({}) == Words{1});
}

TEST_CASE("the current generation has no limit on the depth of waits to tell") {
  CHECK(status("DeviceGetLimit", "dw", "%out, 3") == 215);
}

}  // namespace
}  // namespace warpemu::test
