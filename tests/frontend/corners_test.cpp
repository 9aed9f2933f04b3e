// Rules for declarations, addresses and calls that the instruction table does not hold. ptxas confirms each verdict.
#include <string>

#include "tests/frontend/loading.hpp"
#include "tests/frontend/ptxas.hpp"

namespace warpemu::frontend::testing {
namespace {

std::string module_with(const std::string& declarations, const std::string& body) {
  return ".version 9.0\n.target sm_90\n.address_size 64\n" + declarations +
         "\n.visible .entry k() { .reg .b16 h; .reg .b32 r; .reg .b64 d;\n" + body + "\nret; }";
}

void check_ptxas(const std::string& text, bool is_legal) {
  static const bool is_installed = has_ptxas();
  if (!is_installed) return;
  const std::string errors = assemble(text, "-c -arch=sm_90");
  CHECK_MESSAGE(errors.empty() == is_legal, text, errors);
}

void legal(const std::string& declarations, const std::string& body) {
  const std::string text = module_with(declarations, body);
  CHECK(rendered(try_load(text)) == "");
  check_ptxas(text, true);
}

void illegal(const std::string& declarations, const std::string& body, const std::string& words) {
  const std::string text = module_with(declarations, body);
  check_refused(text, words);
  check_ptxas(text, false);
}

TEST_CASE("an element with a register for its index is legal where one with a constant is") {
  const std::string arrays = ".shared .u32 s[4]; .const .u32 c[4];";
  legal(arrays, "mov.u32 r, s[r]; mov.b16 h, s[d]; ld.u32 r, s[r]; mapa.shared::cluster.u32 r, s[r+1], 0;");
  illegal(arrays, "ld.global.u32 r, s[r];", "'s' is in .shared memory");
  illegal(arrays, "cvta.global.u64 d, s[r];", "'s' is in .shared memory");
  illegal(arrays, "st.u32 c[r], r;", "'c' is in .const memory");
  illegal(arrays, "red.shared.add.u32 s[r], 1;", "an address in brackets");
}

TEST_CASE("a global or generic address has 64 bits") {
  for (const char* statement :
       {"ldu.u32 r, [r];", "prefetch.global.L2 [r];", "prefetchu.L1 [r];", "mbarrier.init.b64 [r], 1;",
        "discard.L2 [r], 128;", "applypriority.L2::evict_normal [r], 128;", "multimem.st.global.b32 [r], r;"}) {
    illegal("", statement, "address has 64 bits");
  }
  illegal(".global .u32 g;", "mov.u32 r, g;", "address has 64 bits");
  legal(".shared .b64 s;", "prefetch.tensormap [r]; mov.u32 r, s; mbarrier.init.shared.b64 [r], 1;");
}

TEST_CASE("only a read of global memory can be .unified") {
  legal("", "ld.u32 r, [d].unified; ldu.u32 r, [d].unified; atom.global.add.u32 r, [d+4].unified, 1;");
  illegal("", "st.global.u32 [d].unified, r;", "'.unified' is for");
  illegal("", "ld.shared.u32 r, [d].unified;", "'.unified' is for");
}

TEST_CASE("an argument has the alignment of its parameter, which is limited") {
  const std::string functions = ".func f(.param .align 8 .b32 a) {} .func v(.param .align 8 .b8 rest[]) {}";
  legal(functions, ".param .align 8 .b32 a; call f, (a); .param .align 8 .b8 b[4]; call v, (b);");
  illegal(functions, ".param .b32 a; call f, (a);", "with .align 8");
  illegal(functions, "call f, (r);", "with .align 8");
  illegal(functions, ".param .align 4 .b8 b[4]; call v, (b);", "with .align 8");
  legal(".func f(.param .align 128 .b8 a[2]) {} .entry g(.param .align 256 .b8 a[2]) {}", "");
  illegal(".func f(.param .align 256 .b8 a[2]) {}", "", "at most 128 bytes");
  illegal("", ".param .align 256 .b8 a[2];", "at most 128 bytes");
}

TEST_CASE("a function that a kernel reaches passes no predicate or narrow integer") {
  const std::string narrow = ".func f(.reg .u16 a) { ret; }";
  illegal(narrow, "call f, (h);", "'f' cannot take a .u16");
  illegal(narrow, "mov.u64 d, f; st.u64 [d], d;", "'f' cannot take a .u16");
  illegal(narrow + ".func g() { .reg .u16 h; call f, (h); }", "call g;", "'f' cannot take a .u16");
  illegal(".func (.reg .pred p) f() { ret; }", ".reg .pred p; call (p), f;", "'f' cannot return a .pred");
  illegal(".extern .func (.param .s8 c) f();", ".param .s8 c; call (c), f;", "'f' cannot return a .s8");
  illegal("", "any: .callprototype _ (.param .s16 _); call d, (h), any;", "'any' cannot take a .s16");
  legal(".func f(.reg .b16 a, .reg .v2 .u16 b, .param .u8 c[1]) { ret; }",
        ".reg .v2 .u16 b; .param .u8 c[1]; call f, (h, b, c);");
}

TEST_CASE("narrow parameters pass where no kernel reaches them, or beside a function with several results") {
  const std::string narrow = ".func f(.reg .u16 a) { ret; }";
  for (const std::string& text :
       {module_with(narrow + ".func g() { .reg .u16 h; call f, (h); }", ""),
        module_with(narrow + ".func (.reg .b32 a, .reg .b32 b) g() { ret; }", "call f, (h);")}) {
    CHECK(rendered(try_load(text)) == "");
    if (has_ptxas()) CHECK(assemble(text, "-w -arch=sm_90") == "");
  }
}

TEST_CASE("a kernel's pointer may be to a texture, a sampler or a surface") {
  legal(".entry g(.param .u64 .ptr .texref t, .param .u64 .ptr .samplerref s, .param .u64 .ptr.surfref u) {}", "");
}

TEST_CASE("the names of parameters matter only where there is a body") {
  legal(".extern .func f(.param .b32 a, .param .b32 a);", "");
  illegal(".func f(.param .b32 a, .param .b32 a) {}", "", "'a' is already defined");
}

TEST_CASE("near misses of declarations and names") {
  illegal(".common .global .texref t;", "", "cannot be .common");
  illegal(".func f() .noreturn { trap; } .func g(); .alias g, f;", "", "differ in '.noreturn'");
  illegal(".func f() {} .global .u64 one = f;", "call d, one;", "not an array");
  illegal(".func f() {}", "cvta.global.u64 d, f;", "in no state space");
  illegal(".file 1 \"k.cu\", 1, 2, 3", "", "found ','");
  illegal("", ".target sm_999", "unknown target");
  illegal("", "mov.u32 r, %envreg01;", "not declared");
}

}  // namespace
}  // namespace warpemu::frontend::testing
