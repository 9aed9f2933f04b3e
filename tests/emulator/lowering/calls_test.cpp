// The ways in which PTX passes arguments and names functions.
#include <fmt/core.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

/// Adds up `count` words, as nvcc reads a `va_list`, and the first once more by name.
constexpr const char* variadic = R"(
    .func (.param .u32 result) sum(.param .u32 count, .param .align 8 .b8 rest[]) {
      .local .u32 own[2]; .reg .u32 n, x, total; .reg .u64 next; .reg .pred done;
      st.local.u32 [own], 1000000; ld.param.u32 n, [count]; mov.u32 total, 0; mov.u64 next, rest;
      setp.eq.u32 done, n, 0; @done bra END;
      ld.param.u32 total, [rest];
    LOOP:
      ld.local.u32 x, [next]; add.u32 total, total, x; add.u64 next, next, 4;
      sub.u32 n, n, 1; setp.eq.u32 done, n, 0; @!done bra LOOP;
    END:
      st.param.u32 [result], total;
    })";

TEST_CASE("a parameter without a length takes the caller's array, however the function is called") {
  for (const char* call : {"call (r), sum, (c, v);", "T: .calltargets sum; call (r), %rd0, (c, v), T;",
                           "P: .callprototype (.param .u32 _) _ (.param .u32 _, .param .align 8 .b8 _[]);"
                           "call (r), %rd0, (c, v), P;"}) {
    CAPTURE(call);
    const std::string body = R"(
        .param .u32 r, c; .param .align 8 .b8 v[12]; mov.u64 %rd0, sum;
        st.param.u32 [c], 3; st.param.u32 [v], %t; st.param.u32 [v + 4], 10; st.param.u32 [v + 8], 200;)" +
                             std::string(call) + "ld.param.u32 %r0, [r]; st.global.u32 [%mine], %r0;";
    CHECK(Rig(variadic + entry("k", body), 3).run({{1}, {3}}) == Words{210, 212, 214});
  }
}

TEST_CASE("variable arguments may be left out, but then not read") {
  Rig rig(variadic + entry("k", "call (%r0), sum, (%n); add.u32 %r0, %r0, 5; st.global.u32 [%mine], %r0;"), 1);
  CHECK(rig.run({{1}, {1}}, 0) == Words{5});
  rig.launch({{1}, {1}}, 1);
  CHECK(rig.fault().fault().kind == Fault::Kind::illegal_address);
}

TEST_CASE("the fields of a packed structure pass at any offset") {
  for (const unsigned bytes : {2U, 4U, 8U}) {
    for (unsigned offset = 0; offset < 8; ++offset) {
      const std::string body = fmt::format(
          ".param .align 1 .b8 s[16]; st.param.b64 [s], -1; st.param.b64 [s + 8], -1;"
          "mov.b64 %rd0, 0x0807060504030201; st.param.b{0} [s + {1}], %rd0; ld.param.u{0} %rd1, [s + {1}];"
          "ld.param.b64 %rd2, [s]; ld.param.b64 %rd3, [s + 8];"
          "st.global.v2.b64 [%out], {{%rd2, %rd3}}; st.global.b64 [%out + 16], %rd1;",
          8 * bytes, offset);
      std::vector<std::uint8_t> expected(16, 0xff);
      expected.resize(24);
      for (unsigned i = 0; i < bytes; ++i) expected[offset + i] = expected[16 + i] = static_cast<std::uint8_t>(i + 1);
      Rig rig(entry("k", body), 6);
      rig.launch({{1}, {1}});
      CAPTURE(body);
      CHECK(rig.out.read<std::uint8_t>() == expected);
    }
  }
}

TEST_CASE("a kernel whose .param variables would take gigabytes to translate is refused") {
  const std::string sink = ".func sink(.param .b8 p[524288]) { ret; }";
  std::string many_variables;
  std::string many_calls = ".param .b8 p[524288];";
  for (int i = 0; i < 500; ++i) {
    many_variables += fmt::format(".param .b8 p{0}[524288]; st.param.b8 [p{0}], 1;", i);
    many_calls += "call sink, (p);";
  }
  for (const std::string& body : {many_variables, many_calls}) {
    Rig rig(sink + entry("k", body), 1);
    CHECK_THROWS_WITH_AS(rig.launch({}), doctest::Contains("more than 8 MiB of .param variables"), KernelFault);
  }
}

TEST_CASE("a function's address fits a 32-bit table") {
  const std::string functions = R"(
      .func (.reg .u32 r) twice(.reg .u32 a) { add.u32 r, a, a; }
      .func (.reg .u32 r) square(.reg .u32 a) { mul.lo.u32 r, a, a; }
      .global .u32 table[2] = {twice, square};)";
  const std::string body = "ld.global.u32 %r1, table[%t]; call (%r0), %r1, (7), table; st.global.u32 [%mine], %r0;";
  CHECK(Rig(functions + entry("k", body), 2).run({{1}, {2}}) == Words{14, 49});
}

}  // namespace
}  // namespace warpemu::test
