// The bounds on PTX text: what is just inside each loads, and what is just past it is refused by name.
#include <string>

#include <fmt/core.h>
#include <sys/mman.h>

#include "tests/frontend/loading.hpp"

namespace warpemu::frontend::testing {
namespace {

/// `count` times the pattern, with its number in place of `{0}`.
std::string repeat(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

std::string nest(std::size_t depth, char open, const std::string& inner, char close) {
  return std::string(depth, open) + inner + std::string(depth, close);
}

std::string kernel(const std::string& body) { return ".entry k() { .reg .b32 r; .reg .b64 d; " + body + " }"; }

void check_limit(std::size_t limit, const auto& text_with, const std::string& words) {
  CHECK(rendered(try_load(text_with(limit))) == "");
  check_contains(rendered(try_load(text_with(limit + 1))), words);
}

TEST_CASE("a text of more than 1 GiB is refused unread") {
  const std::size_t size = (std::size_t{1} << 30) + 1;
  void* const unreadable = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(unreadable != MAP_FAILED);
  check_contains(rendered(try_load({static_cast<const char*>(unreadable), size})), "larger than the limit of 1 GiB");
  munmap(unreadable, size);
}

TEST_CASE("nesting is limited") {
  check_limit(1000, [](std::size_t n) { return kernel(nest(n, '{', "mov.b32 r, 0;", '}')); }, "more than 1000 levels");
  const std::string words = "nested more than 64 levels";
  check_limit(64, [](std::size_t n) { return ".global .u32 g = " + nest(n, '(', "1", ')') + ";"; }, words);
  check_limit(64, [](std::size_t n) { return ".global .u32 g = " + repeat("0 ? 1 : ", n) + "2;"; }, words);
  check_limit(
      64, [](std::size_t n) { return ".global .u32 g" + repeat("[1]", n) + " = " + nest(n, '{', "1", '}') + ";"; },
      words);
}

TEST_CASE("sizes are limited, and their sums do not wrap") {
  check_limit(std::size_t{1} << 48, [](std::size_t n) { return fmt::format(".global .b8 g[{}];", n); }, "2^48 bytes");
  check_limit(0xffffffff, [](std::size_t n) { return kernel(fmt::format(".reg .b32 x<{}>;", n)); }, "32 bits");
  const std::size_t to_wrap = 65536;
  check_contains(rendered(try_load(kernel(repeat(".shared .b8 s{0}[0x1000000000000];", to_wrap)))),
                 "bytes of static shared memory");
  check_contains(
      rendered(try_load(".entry k(" + repeat(".param .b8 p{0}[0x1000000000000], ", to_wrap) + ".param .b8 last) {}")),
      "bytes of parameters");
}

TEST_CASE("the labels of ranges are counted over the module") {
  const auto ranges = [](std::size_t n) {
    return kernel(repeat("L{0}: ", 256) + fmt::format("list: .branchtargets {}L<{}>;", repeat("L<256>, ", 255), n));
  };
  check_limit(256, ranges, "at most 65536 labels in ranges");
  const auto named = [](std::size_t n) {
    return kernel(fmt::format("{0}0: list: .branchtargets {0}<1>;", std::string(n, 'L')));
  };
  check_limit(256, named, "at most 256 characters");
}

TEST_CASE("the checks of calls through lists are counted over the module") {
  // The limit is spent before the call is checked, so the one that just fits is only refused for its arguments.
  const auto call = [](std::size_t n) {
    return ".func f() {}" + kernel("list: .calltargets f" + repeat(", f", 2047) + "; call d, (r" +
                                   repeat(", r", n - 1) + "), list; call d, list;");
  };
  const std::string words = "at most 4194304 pairs";
  CHECK(rendered(try_load(call(2046))).find(words) == std::string::npos);
  check_contains(rendered(try_load(call(2047))), words);
}

TEST_CASE("the pieces that launches copy are counted over the module") {
  const std::string text =
      ".entry child(.param .b8 p[4096]) {}" + kernel(".local .b8 a[4096];" + repeat("\nlaunch child, 1, 1, (a);", 65));
  check_contains(rendered(try_load(text)), "test.ptx:66:1: error: a module may have at most 262144 pieces");
}

}  // namespace
}  // namespace warpemu::frontend::testing
