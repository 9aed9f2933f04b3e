// Headers, scopes, declarations and initialisers.
#include <cstdint>
#include <string>
#include <vector>

#include "tests/frontend/loading.hpp"

namespace warpemu::frontend::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;

std::string kernel(const std::string& body) { return ".entry k() {\n" + body + "\n}"; }

LoadResult load_on(std::string_view device, const std::string& text) {
  return load_module(text, "test.ptx", *isa::find_device(device));
}

TEST_CASE("a module without a header gets the device's, and a partial header is an error") {
  CHECK(module_of(load_on("k20", kernel(""))).header.architecture == 35);
  CHECK(module_of(load_on("h100", kernel(""))).header.variant == 'a');
  check_refused(".version 8.0\n" + kernel(""), "'.version' must be followed by '.target'");
  check_refused(".target sm_80\n" + kernel(""), "'.version' is missing before '.target'");
  check_refused(".address_size 64\n" + kernel(""), "must directly follow '.version' and '.target'");
  check_refused(".version 7.0 .target sm_90", "sm_90 needs .version 7.8");
  check_refused(".version 8.0 .target sm_80 .address_size 32", "32-bit addresses are not supported");
}

TEST_CASE("a device takes the targets and instructions of its generation") {
  const auto first_device_with = [](const std::string& body) -> std::string {
    for (const char* device : {"m2090", "k10", "k20", "m40", "p100", "v100", "t4", "a100", "rtx4090", "h100"}) {
      if (load_on(device, kernel(".reg .b32 r; .reg .b64 a;" + body)).module) return device;
    }
    return "none";
  };
  CHECK(first_device_with("popc.b32 r, r;") == "m2090");
  CHECK(first_device_with("shfl.sync.up.b32 r, r, 1, 0, -1;") == "k10");
  CHECK(first_device_with("mov.u64 a, k;") == "k20");
  CHECK(first_device_with("launch k, 1, 1;") == "k20");
  CHECK(first_device_with("mma.sync.aligned.m8n8k4.row.col.f16.f16.f16.f16 {r,r,r,r}, {r,r}, {r,r}, {r,r,r,r};") ==
        "v100");
  CHECK(first_device_with("cp.async.wait_all;") == "a100");
  CHECK(first_device_with("wgmma.fence.sync.aligned;") == "h100");

  check_contains(rendered(load_on("t4", ".version 8.0 .target sm_80")), "sm_80 is newer than the device t4 (sm_75)");
  const std::string blackwell = ".version 8.8 .target sm_100a " + kernel("tcgen05.fence::before_thread_sync;");
  check_refused(blackwell, "the target sm_100a is newer than the device h100");
  check_refused(blackwell, "'tcgen05.fence::before_thread_sync' is unsupported: it needs sm_100a");
}

TEST_CASE("a name means the innermost declaration before it") {
  const isa::Module module = load(kernel(".reg .b32 x; { mov.b32 x, 1; .reg .b32 x; mov.b32 x, 2; } mov.b32 x, 3;"));
  const auto target = [&](std::size_t i) { return module.functions.at(0).body.at(i).operands[0].index; };
  CHECK(target(0) == target(2));
  CHECK(target(0) != target(1));
}

TEST_CASE("a branch finds the label of the innermost block that has one, before or after it") {
  const isa::Module module = load(kernel("L: trap; { bra L; bra M; L: trap; } bra L; M:"));
  const isa::Function& function = module.functions.at(0);
  const auto target = [&](std::size_t i) {
    return function.labels.at(function.body.at(i).operands[0].index).instruction;
  };
  CHECK(target(1) == 3);
  CHECK(target(2) == 5);
  CHECK(target(4) == 0);
}

TEST_CASE("a range of registers costs only what is used") {
  CHECK(load(kernel(".reg .b32 %r<2000000000>; mov.b32 %r1999999999, %r0;")).functions.at(0).registers.size() == 2);
  check_refused(kernel(".reg .b32 %r<4>; mov.b32 %r4, 0;"), "'%r<4>' declares %r0 to %r3");
  check_refused(kernel(".reg .b32 %r2; .reg .b32 %r<4>;"), "is already defined");
}

TEST_CASE("an operand that hides arithmetic gets instructions of its own") {
  CHECK(body_of(load(kernel(".reg .s32 i; neg.s32 i, i+1;")), "k") ==
        "add.u32 %$temporary, i, 1\nneg.s32 i, %$temporary\n");
}

TEST_CASE("an index into vectors is warned of") {
  check_contains(rendered(try_load(".global .v2 .u32 g[2];" + kernel(".reg .b64 d; mov.u64 d, g[1];"))),
                 "warning: as in ptxas, this index counts scalars");
}

TEST_CASE("initialisers become bytes and relocations") {
  const isa::Module module =
      load(R"(.global .s16 a[][2] = {{1, -2}, {3, 4}}; .const .f32 b = 1.0; .global .u8 c[100] = {7};
      .global .u64 p[2] = {0, generic(b) + 4}; .global .u8 m = 0xff00(a);)");
  CHECK(named(module.variables, "a").size == 8);
  CHECK(named(module.variables, "a").initial_bytes == Bytes{1, 0, 0xfe, 0xff, 3, 0, 4, 0});
  CHECK(named(module.variables, "b").initial_bytes == Bytes{0, 0, 0x80, 0x3f});
  CHECK(named(module.variables, "c").initial_bytes == Bytes{7});
  const isa::Relocation& pointer = named(module.variables, "p").relocations.at(0);
  CHECK((pointer.offset == 8 && pointer.generic && pointer.target.index == 1 && pointer.target.value == 4));
  const isa::Relocation& byte = named(module.variables, "m").relocations.at(0);
  CHECK((byte.size == 1 && byte.shift == 8 && !byte.generic));
}

TEST_CASE("a texture of PTX 1.4 is a .texref") {
  CHECK(load(".version 1.4 .target sm_10 .tex .u32 t;").variables.at(0).type == isa::Type::texref);
}

TEST_CASE("a wrong declaration is explained") {
  check_refused(kernel(".reg .b32 count; mov.b32 cuont, 0;"), "'cuont' is not declared\n");
  check_refused(kernel(".reg .b32 count; mov.b32 cuont, 0;"), "did you mean 'count'?");
  check_refused(kernel(".reg .b32 i; mov.b32 i, blockDim.x;"), "in PTX it is '%ntid'");
  check_refused(kernel("bra L; { L: }"), "a label in braces cannot be reached from outside them");
  check_refused(kernel("L:\nL:"), "the earlier definition is on line 2");
  check_refused(kernel(".reg .b32 r[4];"), "there are no arrays of registers");
  check_refused(kernel(".reg .bf16 h;"), "declare it as .b16");
  check_refused(kernel(".shared .u32 s[];"), "dynamic shared memory is declared '.extern .shared'");
  check_refused(".shared .u32 s = 1;", "a .shared variable cannot have an initial value");
  check_refused(".global .u32 g[2] = {1, 2, 3};", "1:28: error: too many values: 3 for a length of 2");
  check_refused(".global .align 3 .u32 g;", "an alignment must be a power of two");
  check_refused(".func f();", "'f' is declared but never defined");
  check_refused(".func f(.reg .b32 x);\n.func f(.reg .b64 x) {}", "differs from its declaration on line 1");
  check_refused(".entry k() {\n.entry j() {}", "is the '{' on line 1 closed?");
}

TEST_CASE("memory is limited as on the device") {
  const std::string header = ".version 8.1 .target sm_80 ";
  CHECK(try_load(header + ".const .b8 c[65536]; .entry k(.param .b8 p[32764]) { .shared .b8 s[49152]; }").module);
  check_refused(header + ".const .b8 c[65537];", "65537 bytes of constant memory");
  check_refused(header + ".entry k(.param .b8 p[32765]) {}", "32765 bytes of parameters");
  CHECK(try_load(".version 8.0 .target sm_80 .entry k(.param .b8 p[4352]) {}").module);
  check_refused(".version 8.0 .target sm_80 .entry k(.param .b8 p[4353]) {}", "over 4352 bytes of parameters");
  check_refused(header + ".func f() { .shared .b8 t; } .entry k() { .shared .b8 s[49152]; call f; }",
                "'k' uses 49153 bytes of static shared memory");
  check_refused(".global .u64 g[0x2000000000000000];", "larger than the address space");
}

}  // namespace
}  // namespace warpemu::frontend::testing
