// A kernel's printf, against the C standard and an H200.
#include <fmt/core.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

std::string bytes_of(std::string_view text) {
  std::string list;
  for (const char c : text) list += fmt::format("{},", static_cast<int>(c));
  return list + "0";
}

/// `stores` fills the arguments, which start at `%rd1`. `%rd2` points at the text "text".
std::string printed(std::string_view format, const std::string& stores) {
  const std::string ptx =
      fmt::format(
          ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a); .global .b8 format[] = {{{}}}; "
          ".global .b8 text[] = {{{}}};",
          bytes_of(format), bytes_of("text")) +
      entry("k",
            ".local .align 8 .b8 a[512]; cvta.global.u64 %rd0, format; cvta.local.u64 %rd1, a; cvta.global.u64 %rd2, "
            "text; " +
                stores + "call (%r0), vprintf, (%rd0, %rd1);");
  std::string output;
  Rig rig(ptx, 1);
  rig.device.redirect_output([&](std::string_view text) { output += text; });
  rig.run({});
  return output;
}

TEST_CASE("printf takes its arguments at their natural alignment") {
  CHECK(
      printed("%d %lld %c|%5.2f",
              "st.u32 [%rd1], -5; st.u64 [%rd1 + 8], 0x100000000; st.u32 [%rd1 + 16], 65; st.f64 [%rd1 + 24], 2.5;") ==
      "-5 4294967296 A| 2.50");
  CHECK(printed("%-6s|%.2s|%s", "st.u64 [%rd1], %rd2; st.u64 [%rd1 + 8], %rd2;") == "text  |te|(null)");
  CHECK(printed("%*.4x %#o %hd", "st.v2.u32 [%rd1], {6, 255}; st.v2.u32 [%rd1 + 8], {8, 65663};") == "  00ff 010 127");
}

TEST_CASE("a printf that asks for too much text is a fault") {
  std::string format;
  for (int i = 0; i < 100; ++i) format += "%1000000d";
  CHECK_THROWS_WITH(printed(format, ""), doctest::Contains("more than 64 MiB"));
}

TEST_CASE("what is no conversion stays text") { CHECK(printed("100%% %n %y %", "") == "100% %n %y %"); }

TEST_CASE("conversions that only C knows stay text, as on an H200") {
  CHECK(printed("%zu %jd %td %Lf %.*f %5%|%d", "st.u32 [%rd1], 7;") == "%zu %jd %td %Lf %.*f %5%|7");
}

}  // namespace
}  // namespace warpemu::test
