// Functions too large for exact live ranges.
#include <fmt/core.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

TEST_CASE("thousands of values and the arguments stay intact across thousands of blocks") {
  constexpr std::uint32_t count = 3000;
  std::string function = fmt::format(".func (.reg .u32 r) f(.reg .u32 a) {{ .reg .u32 v<{}>; .reg .pred p;", count);
  for (std::uint32_t i = 0; i < count; ++i) {
    function += fmt::format("mov.u32 v{0}, a; setp.eq.u32 p, a, {0}; @p bra L{0}; add.u32 v{0}, v{0}, 1; L{0}:\n", i);
  }
  function += "mov.u32 r, a;";
  for (std::uint32_t i = 0; i < count; ++i) function += fmt::format("add.u32 r, r, v{};\n", i);
  Rig rig(function + "}" + entry("k", "call (%r0), f, (%t); st.global.u32 [%mine], %r0;"), 40);
  Words expected;
  for (std::uint32_t thread = 0; thread < 40; ++thread) expected.push_back(thread + count * (thread + 1) - 1);
  CHECK(rig.run({{1}, {40}}) == expected);
}

}  // namespace
}  // namespace warpemu::test
