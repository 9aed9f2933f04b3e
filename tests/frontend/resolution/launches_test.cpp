// What `launch` expands to, and what is said about a wrong one. The calls and the layout are those that nvcc emits.
#include <fstream>
#include <sstream>
#include <string>

#include "tests/frontend/loading.hpp"
#include "tests/frontend/ptxas.hpp"

namespace warpemu::frontend::testing {
namespace {

/// The statements are on line 7.
std::string parent_with(const std::string& statements) {
  return R"(.entry empty() {} .func helper() {} .global .u32 table[4];
.entry child(.param .u64 p, .param .f32 x, .param .u8 c, .param .f64 d) {}
.entry by_value(.param .u16 tag, .param .align 4 .b8 s[10]) {}
.entry parent(.param .u64 out, .param .u32 count, .param .align 8 .b8 own[10]) {
.reg .pred go; .reg .u16 h; .reg .u32 n, error; .reg .u64 a, stream; .reg .f32 f;
.local .align 2 .b8 built[10];
)" + statements +
         "\n}\n";
}

std::string expansion_of(const std::string& statements) { return body_of(load(parent_with(statements)), "parent"); }

TEST_CASE("a launch becomes the device runtime's calls, with the arguments at the child's offsets") {
  CHECK(expansion_of("@go launch (error), child, {n, 2}, 32, 4, stream, (a, 1.0, h, 3.0);") ==
        R"(@!go bra $launched
mov.u64 %$temporary, child
st.param.b32 [grid], n
st.param.b32 [grid+4], 2
st.param.b32 [grid+8], 1
st.param.b32 [block], 32
st.param.b32 [block+4], 1
st.param.b32 [block+8], 1
call (%$buffer), __cudaCDP2GetParameterBufferV2, (%$temporary, grid, block, 4)
setp.eq.u64 %$temporary, %$buffer, 0
@%$temporary call (error), __cudaCDP2PeekAtLastError
@%$temporary bra $launched
st.b64 [%$buffer], a
st.b32 [%$buffer+8], 1065353216
st.b8 [%$buffer+12], h
st.b64 [%$buffer+16], 4613937818241073152
call (error), __cudaCDP2LaunchDeviceV2, (%$buffer, stream)
)");
}

TEST_CASE("a launch keeps its line, and branches around it find their labels") {
  const isa::Module module = load(parent_with(".loc 1 42 3 @go bra after; @!go launch empty, 1, 1; after: exit;"));
  const isa::Function& parent = named(module.functions, "parent");
  for (const isa::Instruction& instruction : parent.body) {
    CHECK((instruction.position.line == 7 && instruction.source.line == 42));
    if (instruction.form->mnemonic != "bra") continue;
    CHECK(parent.labels.at(instruction.operands[0].index).instruction == parent.body.size() - 1);
  }
  CHECK(!parent.body[1].guard.value().negated);
}

TEST_CASE("variables are copied, in pieces that both sides are aligned for") {
  check_contains(expansion_of("launch child, 1, 1, (out, f, 1, 0.0);"),
                 "ld.param.b64 %$temporary, [out]\nst.b64 [%$buffer], %$temporary\n");
  check_contains(expansion_of("launch by_value, 1, 1, (7, own);"),
                 "ld.param.b32 %$temporary, [own+4]\nst.b32 [%$buffer+8], %$temporary\n"
                 "ld.param.b16 %$temporary, [own+8]\nst.b16 [%$buffer+12], %$temporary\ncall");
  check_contains(expansion_of("launch by_value, 1, 1, (7, built);"),
                 "ld.local.b16 %$temporary, [built+2]\nst.b16 [%$buffer+6], %$temporary\n");
}

TEST_CASE("the special streams have CUDA's handles") {
  check_contains(expansion_of("launch empty, 1, 1;"), "LaunchDeviceV2, (%$buffer, 0)");
  check_contains(expansion_of("launch.tail empty, 1, 1, 64;"), "LaunchDeviceV2, (%$buffer, 3)");
  check_contains(expansion_of("launch.fire_and_forget empty, 1, 1;"), "LaunchDeviceV2, (%$buffer, 4)");
}

TEST_CASE("a module that waits anywhere uses the first generation everywhere") {
  const isa::Module module = load(parent_with("launch empty, 1, 1;") + ".func w(.reg .pred p) { @p launch.wait; }");
  check_contains(body_of(module, "parent"), "cudaLaunchDeviceV2");
  CHECK(body_of(module, "w") == "@p call (%$status), cudaDeviceSynchronize\n");
  CHECK(print_module(module).find("CDP2") == std::string::npos);
  check_refused(parent_with("launch.tail empty, 1, 1; launch.wait;"),
                "7:1: error: a module that waits for children cannot");
}

TEST_CASE("the module's own declaration of a runtime function is used, wherever it stands") {
  const std::string own = ".extern .func (.param .u32 r) __cudaCDP2LaunchDeviceV2(.param .u64 a, .param .u64 b);\n";
  const std::string parent = parent_with("launch empty, 1, 1;");
  CHECK(load(own + parent).functions.size() == load(parent).functions.size());
  CHECK(load(parent + own).functions.size() == load(parent).functions.size());
  check_refused(parent + ".extern .func __cudaCDP2LaunchDeviceV2();",
                "is not the '__cudaCDP2LaunchDeviceV2' of CUDA's");
}

TEST_CASE("a wrong launch is explained") {
  const auto expect = [](const std::string& statement, const std::string& words) {
    check_refused(parent_with(statement), words);
  };
  expect("launch;", "needs a kernel, a grid and a block");
  expect("launch (error);", "needs a kernel, a grid and a block");
  expect("launch empty, 1;", "needs a kernel, a grid and a block");
  expect("launch later, 1, 1;", "a kernel must be declared before it is launched");
  expect("launch helper, 1, 1;", "'helper' is a function, which cannot be launched");
  expect("launch a, 1, 1;", "'a' is not the name of a kernel");
  expect("launch child, (a, f, h, 0.0), 1, 1;", "7:15: error: '(a, f, h, 0.0)' does not belong here");
  expect("launch.tail empty, 1, 1, 0, stream;", "'stream' does not belong here");
  expect("launch.wait error;", "'error' does not belong here");
  expect("launch (a), empty, 1, 1;", "'a' is .u64, but 'launch' needs .u32");
  expect("launch empty, {1, 1, 1, 1}, 1;", "a grid has at most three dimensions");
  expect("launch empty, {1, f}, 1;", "7:19: error: 'f' is .f32");
  expect("launch empty, -1, 1;", "must be from 0 to 4294967295");
  expect("launch empty, count, 1;", "load its value with 'ld'");
  expect("launch empty, 1, 1, 0, n;", "'n' is .u32, but 'launch' needs .u64");
  expect("launch child, 1, 1, (a);", "'child' has 4 parameters, but the launch passes 1");
  expect("launch child, 1, 1, (a, n, h, 0.0);", "7:25: error: argument 2 of 'child', for 'x': 'n' is .u32");
  expect("launch child, 1, 1, (a, 2, h, 0.0);", "write 2.0");
  expect("launch child, 1, 1, (table, f, h, 0.0);", "put its address in a register with 'cvta'");
  expect("launch child, 1, 1, (count, f, h, 0.0);", "'count' is not a single .u64");
  expect("launch by_value, 1, 1, (h, a);", "it must be a .param or .local array of 10 bytes");
  check_refused(".entry big(.param .b8 s[4097]) { launch big, 1, 1, (s); }", "more than the 4096 bytes");
  check_refused(".version 4.3 .target sm_30 " + parent_with("launch empty, 1, 1;"), "'launch' needs sm_35");
}

TEST_CASE("the manual's example loads") {
  std::ostringstream page;
  page << std::ifstream(WARPEMU_SOURCE_DIR "/docs/ptx.md").rdbuf();
  const std::string text = page.str();
  const std::string fence = "```ptx";
  const std::size_t start = text.find(fence) + fence.size();
  check_contains(body_of(load(text.substr(start, text.find("```", start) - start)), "parent"), "cudaLaunchDeviceV2");
}

const std::string every_kind =
    "@go launch (error), child, {n, %tid.x}, %ntid, n, stream, (out, f, h, 0.5); launch by_value, 1, 1, (h, own);"
    "launch by_value, n, 1, (1, built); @!go launch parent, 1, 1, (a, %ctaid.x, own);";

TEST_CASE("a module that waits is printed for a target that ptxas allows it on") {
  const auto target_for = [](const std::string& text) {
    const std::string printed = print_for_assembler(load(text), isa::default_device());
    const std::size_t start = printed.find(".target");
    return printed.substr(start, printed.find('\n', start) - start);
  };
  CHECK(target_for(parent_with("launch empty, 1, 1;")) == ".target sm_90a");
  CHECK(target_for(parent_with("launch.wait;")) == ".target sm_75");
  CHECK(target_for(parent_with("launch.wait; redux.sync.add.u32 n, n, -1;")) == ".target sm_80");
  CHECK(target_for(parent_with("launch.wait; mov.u32 n, %cluster_ctarank;")) == ".target sm_90a");
  CHECK(target_for(".version 6.0 .target sm_35 " + parent_with("launch.wait;")) == ".target sm_35");
}

TEST_CASE("ptxas accepts the expansion") {
  if (!has_ptxas()) return;
  const auto printed = [](const std::string& text) { return print_for_assembler(load(text), isa::default_device()); };
  CHECK(assemble(printed(parent_with(every_kind + "launch.tail empty, 1, 1;")), "-c -arch=sm_90a") == "");
  CHECK(assemble(printed(parent_with(every_kind + "@go launch.wait (error);")), "-c -arch=sm_80") == "");
  CHECK(assemble(printed(".version 3.1 .target sm_35 .address_size 64 " + parent_with(every_kind)), "-c") == "");
}

}  // namespace
}  // namespace warpemu::frontend::testing
