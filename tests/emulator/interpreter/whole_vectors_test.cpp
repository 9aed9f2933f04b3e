// Decoupled look-back keeps a status and its value in one vector, so no block may see half of another's store.
#include <array>

#include <fmt/format.h>

#include "tests/emulator/support.hpp"

namespace warpemu::test {
namespace {

struct Vector {
  std::string_view shape;
  std::string_view element;
  std::string_view stored;
  std::string_view loaded;
};

constexpr std::array vectors = {
    Vector{"v2.u16", "u16", "%v, %v", "%first, %last"},
    Vector{"v4.u16", "u16", "%v, %v, %v, %v", "%first, %second, %third, %last"},
    Vector{"v2.u32", "u32", "%v, %v", "%first, %last"},
    Vector{"v4.u32", "u32", "%v, %v, %v, %v", "%first, %second, %third, %last"},
    Vector{"v2.u64", "u64", "%v, %v", "%first, %last"},
};

/// Every thread stores vectors of equal elements to one place. Word 4 counts the loads that find unequal ones.
std::string contest(const Vector& vector, std::string_view qualifiers) {
  return entry("k", fmt::format(R"(
    .reg .{element} %v, %first, %second, %third, %last;
    cvt.{element}.u32 %v, %i;
  AGAIN:
    st.{qualifiers}.{shape} [%out], {{{stored}}};
    ld.{qualifiers}.{shape} {{{loaded}}}, [%out];
    setp.ne.{element} %p0, %first, %last;
    @%p0 red.global.add.u32 [%out + 16], 1;
    add.{element} %v, %v, 1;
    sub.u32 %n, %n, 1;
    setp.ne.u32 %p1, %n, 0;
    @%p1 bra AGAIN;)",
                                fmt::arg("element", vector.element), fmt::arg("qualifiers", qualifiers),
                                fmt::arg("shape", vector.shape), fmt::arg("stored", vector.stored),
                                fmt::arg("loaded", vector.loaded)));
}

TEST_CASE("a vector that blocks share is never torn") {
  for (const Engine engine : {Engine::interpreter, Engine::jit}) {
    for (const Vector& vector : vectors) {
      for (const std::string_view qualifiers : {"relaxed.gpu", "volatile.global", "global.cg"}) {
        const std::string ptx = contest(vector, qualifiers);
        CAPTURE(ptx);
        CHECK(Rig(ptx, 5, {.threads = 2, .engine = engine}).run({{16}, {32}}, 300)[4] == 0);
      }
    }
  }
}

TEST_CASE("a shared vector keeps the order and the signs of its elements") {
  const std::string ptx = entry("k", R"(
    mov.u32 %r0, 0xfffe;
    mov.u32 %r1, 3;
    st.volatile.global.v2.u16 [%out], {%r0, %r1};
    ld.volatile.global.v2.s16 {%r2, %r3}, [%out];
    st.relaxed.gpu.v2.u32 [%out + 8], {%r2, %r3};)");
  CHECK(Rig(ptx, 4).run({}) == Words{0x0003'fffe, 0, 0xffff'fffe, 3});
}

}  // namespace
}  // namespace warpemu::test
